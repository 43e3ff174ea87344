"""The way from a sandboxed bot to one provider of language models, with its count of tokens."""
