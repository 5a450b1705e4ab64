import FieldCrypto
import StoreAPI
import Wording

extension SQLiteStore: ScrubStore {
  package func scrub(_ request: ScrubRequest, wait: (String) throws -> Void) throws -> ScrubResult {
    ScrubResult(shortfalls: try scrub(request.targets.map(\.table), wait: wait).map { .init($0) })
  }

  /// Old values lie in free pages and in the slack of any page, so the whole file is rewritten.
  private func scrub(_ tables: [TableName], wait: (String) throws -> Void) throws -> [Finding] {
    func patiently<Result>(_ step: () throws -> Result) throws -> Result { try repeating(step, wait: wait) }
    let anchors = RowidAnchors(connection: connection)
    var findings: [Finding]
    do {
      let sparse = try patiently {
        try transaction {
          try refreshSamples(of: tables)
          return try anchors.install()
        }
      }
      findings = try patiently(vacuum)
      findings += try patiently { try anchors.renumbered(among: sparse) }
    } catch {
      try? removeAnchors()
      throw error
    }
    try patiently(removeAnchors)
    guard try patiently(isInWALMode) else { return findings }
    try patiently(emptyWAL)
    return findings + leftoverJournal()
  }

  /// A page keeps stale copies of the cells that have moved within it, so the table is emptied and filled again.
  package func scrub(_ table: StateTable, lockLimit: Double?, wait: (String) throws -> Void) -> [Finding] {
    func refill() throws {
      let records = try records(in: table)
      try erasing(in: table) { try connection.execute("DELETE FROM \(table.sqliteName)") }
      for record in records { try put(record) }
    }
    do {
      try repeating({ try transaction(refill) }, wait: wait)
      if try repeating(isInWALMode, wait: wait) { try repeating(emptyWAL, wait: wait) }
      return []
    } catch {
      let remedy = "once the database is idle: VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
      return [.wrapsRemain(in: table.sqliteName, because: error, remedy: Advice(remedy))]
    }
  }

  /// Zeroes the space that `body` frees, if `table` holds wrapped keys. A free page is out of reach later.
  func erasing(in table: StateTable, _ body: () throws -> Void) throws {
    guard table.holdsKeys else { return try body() }
    let earlier = try connection.integer("PRAGMA secure_delete")
    defer { connection.cleanUp("PRAGMA secure_delete = \(earlier)") }
    try connection.execute("PRAGMA secure_delete = ON")
    try body()
  }

  /// SQLite has no materialized views.
  package func refreshCopies(of table: TableName) -> [Finding] { [] }

  package func clearInterruptedScrub(of tables: [TableName]) throws { try removeAnchors() }

  private func removeAnchors() throws {
    let anchors = RowidAnchors(connection: connection)
    if try !anchors.installed().isEmpty { try transaction(anchors.remove) }
  }

  private func repeating<Result>(_ step: () throws -> Result, wait: (String) throws -> Void) throws -> Result {
    try StoreError.retryingWhileBusy(step) { try wait($0.message) }
  }

  /// These tables keep whole index entries. A library that does not write them still clears them.
  private func refreshSamples(of tables: [TableName]) throws {
    guard try ["sqlite_stat3", "sqlite_stat4"].contains(where: connection.hasTable) else { return }
    for table in tables { try connection.execute("ANALYZE main.\(table.sql)") }
  }

  private func vacuum() throws -> [Finding] {
    do {
      try withScratchSpace { try connection.execute("VACUUM") }
      return []
    } catch let error as StoreError where error.message.hasPrefix("no such ") {
      return [
        Finding(
          .scrubIncomplete,
          "old plaintext remains in \(file.label), which only its application can VACUUM: \(error.message)",
          remedy: "have the application run VACUUM, then PRAGMA wal_checkpoint(TRUNCATE), and add \(option: .noScrub)")
      ]
    }
  }

  /// An open reader defeats a checkpoint with no error: only its first column tells.
  private func emptyWAL() throws {
    guard try connection.integer("PRAGMA wal_checkpoint(TRUNCATE)") != 0 else { return }
    throw StoreError(.busy, "another connection's open transaction keeps old pages in \(file.label) and its WAL")
  }

  /// Outside WAL mode, our own commits delete a persistent journal. In WAL mode nothing does.
  private func leftoverJournal() -> [Finding] {
    let path = file.path + "-journal"
    guard let journal = try? OpenFile(reading: path), journal.size > 0 else { return [] }
    return [
      Finding(
        .scrubIncomplete, "\(path) is left from before the database used a WAL, and may hold old plaintext",
        remedy: "delete it while nothing has the database open")
    ]
  }
}
