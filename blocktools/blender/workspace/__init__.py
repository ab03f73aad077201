"""The open window: its findings, selection and view, and keeping the scene up to date."""
