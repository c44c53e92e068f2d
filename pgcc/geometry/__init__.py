"""Microphones, and the delays that directions give them."""
