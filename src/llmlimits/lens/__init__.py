"""What a model's layers hold while it answers. The only package that imports torch."""
