"""What this package raises. No message holds a value or a key."""


class MigratorError(Exception):
    """The base of every error here."""


class PolicyError(MigratorError):
    """The policy or a switch cannot be read, or asks for something that this package does not do."""


class InvalidKeyError(MigratorError):
    """A key is missing, or cannot be read."""


class UnsupportedError(MigratorError):
    """The call, query or schema change would give a wrong result on an encrypted column."""


class UnfitValueError(MigratorError, ValueError):
    """The value is not one that the column's own type can hold."""


class StoredValueError(MigratorError):
    """What the database holds cannot be trusted."""


class DamagedError(StoredValueError):
    """The value was an envelope of ours, and has been cut or altered."""


class MisplacedError(StoredValueError):
    """The value is authentic, but was sealed for another column or row."""


class ForeignError(StoredValueError):
    """The value is an envelope under a key that we do not hold."""


class PlaintextError(StoredValueError):
    """The value is not encrypted, and plaintext is being refused."""
