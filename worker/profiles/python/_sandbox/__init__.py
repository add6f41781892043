"""Runs jobs inside Pyodide. `_host` is the object of that name in ../language.js."""
