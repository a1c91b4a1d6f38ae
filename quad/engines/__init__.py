"""Model back ends behind one protocol."""
