"""Puts verified dataset folders on the Hugging Face Hub."""
