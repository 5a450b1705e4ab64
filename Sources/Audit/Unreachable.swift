/// A place where old plaintext may be, which no command can see or clean.
struct Unreachable: Encodable, Sendable {
  var code: String
  var message: String

  static func places(on engine: String) -> [Unreachable] {
    let places =
      [("backups", "Backups, dumps and disk snapshots made before the scrub.")]
      + (engine == "postgres" ? postgres : sqlite) + [
        ("application", "The application's own logs, caches and search indexes."),
        ("other_columns", "Columns that the policy does not list, such as those of audit and history tables."),
        ("freed_blocks", "Disk blocks that the file system has freed, and swap space."),
      ]
    return places.map(Unreachable.init)
  }

  private static let postgres = [
    ("wal", "The write-ahead log and its archives, with every point-in-time restore that they allow."),
    ("replicas", "The files of replicas and logical subscribers, and whatever change capture has passed on."),
    ("server_logs", "The server's logs, which may hold statements and refused rows."),
  ]

  private static let sqlite = [
    ("wal", "Copies of the write-ahead log or the journal that a backup tool has taken."),
    ("replicas", "Copies of the file on other machines or devices, made by replication or file sync."),
  ]
}
