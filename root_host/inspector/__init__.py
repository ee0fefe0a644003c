"""The side panel: activity, what waits for the person, apps and settings."""
