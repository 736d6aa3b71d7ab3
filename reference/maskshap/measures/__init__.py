"""What a masking costs: drift of the explanations, and information loss."""
