"""Autosave, Save, Share and Export."""
