class Witness:
    """Is told what the policies decide. This one keeps nothing."""
