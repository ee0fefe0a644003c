"""Importing records from CSV and xlsx files, and exporting them to CSV."""
