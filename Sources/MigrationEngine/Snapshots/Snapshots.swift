import FieldCrypto
import Primitives
import StoreAPI
import Wording

/// Takes, checks and deletes the snapshots of a database's migrations.
package struct Snapshots {
  /// A larger snapshot is only checked by header and size before work resumes; `verify` reads it all.
  private static let quickCheckLimit = 256 << 20

  let ledger: Ledger
  let vault: KeyVault
  let tables: Tables
  let reporter: Reporter
  /// The folder that the operator has named, if any.
  let namedDirectory: String?
  let isDryRun: Bool

  init(_ setup: Setup, ledger: Ledger, vault: KeyVault, tables: Tables, reporter: Reporter) {
    self.ledger = ledger
    self.vault = vault
    self.tables = tables
    self.reporter = reporter
    namedDirectory = setup.snapshotDirectory
    isDryRun = setup.isDryRun
  }

  package func newRecord(for migration: Int) throws -> SnapshotRecord {
    let id = Hex.string(try RandomBytes.draw(16))
    return SnapshotRecord(
      id: id, database: tables.catalog.identity, directory: directory,
      file: "migration-\(migration)-\(id.prefix(12)).snapshot")
  }

  var directory: String { URL(filePath: namedDirectory ?? tables.catalog.snapshotDirectory).path }

  /// Records that the operator wants none.
  func skip(_ migration: Migration) throws {
    var record = migration.snapshot
    record.leftovers = try clearEarlierAttempt(at: record)
    record.status = .skipped
    ledger.notes.append("no snapshot of migration \(migration.id) was taken")
    try ledger.commit { $0.recordSnapshot(record, of: migration.id) }
  }

  /// An earlier attempt may have left a file, even a whole one, in a folder that the record is about to forget. If this
  /// database is a copy, a whole one is its original's, and the name is taken. Returns the paths that are out of reach.
  private func clearEarlierAttempt(at record: SnapshotRecord) throws -> [String]? {
    try remove(record, wholeFrom: isOwn(record) ? places(of: record) : [])
    return leftovers(after: record)
  }

  /// Its name is recorded before the file exists, and it is marked ready only once it has been read back.
  func take(for migration: Migration) throws {
    var record = migration.snapshot
    let leftovers = try clearEarlierAttempt(at: record)
    if !isOwn(record) { record = try newRecord(for: migration.id) }
    record.directory = directory
    record.keyID = try vault.dataKey().id
    record.leftovers = leftovers
    record.version = SnapshotFormat.version
    // Before the record, so that a recorded folder which is not there is known to be somewhere else.
    try SnapshotFile.createFolder(record.directory)
    try ledger.commit { $0.recordSnapshot(record, of: migration.id) }
    let path = "\(record.directory)/\(record.file)"
    let file = try SnapshotFile(at: path)
    do {
      record.rows = try write(migration.id, to: SnapshotWriter(record, key: key(of: record), sink: file.write))
      try file.publish()
    } catch {
      try? SnapshotFile.remove(path)
      throw error
    }
    record.bytes = file.size
    record.status = .ready
    do {
      try open(record).readToEnd()
    } catch let fault as SnapshotFault {
      throw MigrationError(
        .failed, "the new snapshot \(path) \(fault.predicate)", hint: "check that disk, and run again")
    }
    try ledger.commit { $0.recordSnapshot(record, of: migration.id) }
  }

  /// Runs `body` on a migration's snapshot. One that is unusable is named in a warning, and the result is nil.
  func read<Result>(_ migration: Migration, _ body: (SnapshotReader) throws -> Result) throws -> Result? {
    let record = migration.snapshot
    guard record.status == .ready else { return nil }
    do {
      return try body(open(record))
    } catch let fault as SnapshotFault {
      reporter.warn(
        Finding(
          fault.code,
          "the snapshot \(path(of: record) ?? places(of: record)[0]) \(fault.predicate); going on without it",
          remedy:
            "only \(option: .restoreDamaged) and the count of changed rows need it; \(option: .snapshotDir) names another folder"
        ))
      return nil
    }
  }

  func check(_ migration: Migration) throws {
    try read(migration) { if migration.snapshot.bytes <= Self.quickCheckLimit { try $0.readToEnd() } }
  }

  private func open(_ record: SnapshotRecord) throws -> SnapshotReader {
    guard let path = path(of: record) else { throw SnapshotFault.missing }
    guard let file = try? OpenFile(reading: path) else {
      throw SnapshotFault(code: .snapshotUnusable, predicate: "cannot be read by this user")
    }
    let reader = try SnapshotReader(record, key: key(of: record), source: file.read)
    if file.size != record.bytes { throw file.size < record.bytes ? SnapshotFault.truncated : SnapshotFault.altered }
    return reader
  }

  private func key(of record: SnapshotRecord) throws -> EncryptionKey {
    guard let key = try vault.keyring().key(for: .snapshots, id: record.keyID, owner: nil) else {
      throw SnapshotFault(code: .snapshotUnusable, predicate: "is under a key that is not at hand")
    }
    return key
  }

  private func write(_ migration: Int, to writer: SnapshotWriter) throws -> Int {
    let layouts = try ledger.state.tables.compactMap { table in
      let fields = table.fields.filter { $0.migration == migration && $0.plaintext != .dropped }
      return fields.isEmpty ? nil : try tables.layout(fields, of: table, for: .snapshot)
    }
    var total = 0
    try tables.store.withConsistentRead(of: layouts.map(\.table.name)) {
      for layout in layouts { total += try write(layout, to: writer) }
    }
    try writer.finish()
    return total
  }

  /// This does not go through the batch loop's pacing: a pause would only hold the consistent read open for longer.
  private func write(_ layout: TableLayout, to writer: SnapshotWriter) throws -> Int {
    let name = layout.table.name.description
    let fields = layout.slots.map(\.field.context)
    var layout = layout
    let key = layout.selection.key
    // Nothing is ever restored by an implicit rowid.
    let marks = key.isImplicit ? [] : CellMark.columns(of: layout.table, in: layout.selection.table, besides: key)
    layout.include(marks)
    try writer.begin(.init(id: layout.table.id, table: name, key: key.names, fields: fields, marks: marks))
    let rows = try tables.store.rows(layout.selection)
    let total = try rows.count()
    let reader = PageReader(rows, selection: layout.selection)
    var progress = Progress(phase: .snapshot, table: name, rows: 0, rowsDone: 0, rowsTotal: total)
    var page = Page(range: KeyRange(), limit: 2000)
    while true {
      try reporter.pacer.checkStop()
      try reader.read(page)
      let batch = reader.batch
      guard let last = batch.lastKey else { break }
      page.range.after = last
      try reader.readAhead(page) { try writer.append(batch, marks: marks.count) }
      progress.rows = batch.count
      progress.rowsDone += batch.count
      reporter.pacer.show(progress)
    }
    guard progress.rowsDone == total else {
      throw MigrationError(reading: progress.rowsDone, of: total, rowsIn: layout.table.name)
    }
    return total
  }
}
