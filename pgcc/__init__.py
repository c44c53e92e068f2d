"""pgcc"""
