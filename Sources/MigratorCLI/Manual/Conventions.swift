/// What holds for every command, as the man page and the reference tell it.
enum Conventions {
  static var paragraphs: [String] { description.paragraphs }

  static let variables: [(name: String, meaning: String)] = [
    ("MIGRATOR_DATABASE", "the database, unless --database is given; it wins over the policy's"),
    (KeySource.variableName, "the key: 32 bytes as base64 or hex"),
    ("MIGRATOR_KEY_COMMAND", "a shell command that prints the key"),
    ("MIGRATOR_PASSPHRASE", "a passphrase that opens the key in the database"),
    ("MIGRATOR_NEW_PASSPHRASE", "the passphrase that a `keys` command sets"),
    ("MIGRATOR_RECOVERY_CODE", "a recovery code, for `keys recover` and `import --recovery-code`"),
    ("PG*", "libpq's settings, such as PGPASSWORD and PGSSLMODE"),
    ("NO_COLOR", "turns colour off"),
    ("TERM", "if it is `dumb`, there is no colour and no progress bar"),
  ]

  /// The meaning of the variables that the formats' registry names.
  static let librarySecrets = "the application's secrets, for fields in other libraries' formats"

  private static let description = """
    migrator turns the columns that a policy names into AES-256-GCM ciphertext, in batches that each commit with a
    checkpoint. If it is stopped or killed, the same command goes on from the last batch. `rollback` gives back the
    values and the schema.

    Flags go before or after the command, as `--flag value` or `--flag=value`, and `--` ends them. A TIME is seconds, or
    a number with s, m or h, up to 8760h. Other users can see a command line, so no flag takes the key itself, and a
    database's password belongs in MIGRATOR_DATABASE or .pgpass.

    Only `plan`, `prepare` and `run` need a policy. Other commands take `database`, `batch_size` and `renamed_from` from
    one that is there. If migrator.yaml is broken and the database is named another way, they warn and go on.

    On SIGINT, SIGTERM or SIGHUP, or when its output can no longer be written, a command finishes its batch and exits 4.
    A second SIGINT or SIGTERM cancels its queries at once. An exit status of 2 or 3 means that nothing was changed.

    Results go to standard output, and progress, warnings, errors and hints to standard error. The text groups warnings
    by kind and cuts long lists short, with a count; --json keeps everything.
    """
}
