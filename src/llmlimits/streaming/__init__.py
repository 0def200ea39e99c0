"""An endless stream of training rows."""
