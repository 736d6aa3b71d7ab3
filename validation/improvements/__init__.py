"""Do the maskings that are not from the papers keep explanations better than MDAV does?"""
