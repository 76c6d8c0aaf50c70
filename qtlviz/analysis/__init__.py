"""A cross and frozen settings in, a frozen result out."""
