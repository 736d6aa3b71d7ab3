"""Hold other libraries to our laws, through the adapters in specs/adapters/."""
