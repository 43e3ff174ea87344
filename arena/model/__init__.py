"""The frozen values that cross from one package to another."""
