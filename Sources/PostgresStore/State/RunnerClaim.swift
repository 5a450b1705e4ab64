/// An advisory lock, held by an open transaction on a connection of its own.
///
/// A session lock would be shared with strangers behind a pooler. This transaction writes nothing and keeps no
/// snapshot, so it holds back neither VACUUM nor an index build, and it ends the moment the process does.
struct RunnerClaim {
  /// "migr" and "ator" in ASCII.
  private static let lock = (0x6D69_6772, 0x6174_6F72)

  let connection: Connection

  /// Nil if another runner has it. It tries for a second, since the server needs a moment to notice a killed one.
  init?(at address: Address) throws {
    connection = try Connection(to: address)
    try connection.execute(
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SELECT set_config(name, '0', true) FROM pg_settings
      WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')
      """)
    for _ in 0..<20 {
      if try connection.execute("SELECT pg_try_advisory_xact_lock(\(Self.lock.0), \(Self.lock.1))").isTrue { return }
      try connection.execute("SELECT pg_sleep(0.05)")
    }
    return nil
  }

  static let isHeld = """
    SELECT EXISTS (
      SELECT FROM pg_locks JOIN pg_database d ON d.oid = database AND datname = current_database()
      WHERE locktype = 'advisory' AND classid = \(lock.0) AND objid = \(lock.1) AND objsubid = 2 AND granted)
    """
}
