"""Front ends: from source text to the model, and what each framework's names mean."""
