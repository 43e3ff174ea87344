"""An author's own tools: starters, reproducing a fault, and playing by hand."""
