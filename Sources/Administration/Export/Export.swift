import FieldCrypto
import MigrationEngine

/// `export`: the recorded tables, or one owner's rows of them, from one consistent read into a new file.
package struct Export {
  private static let bytesPerWrite = 256 << 10

  private let session: Session
  private let path: String
  private let owner: String?

  package init(session: Session, to path: String, owner: String?) {
    (self.session, self.path, self.owner) = (session, path, owner)
  }

  /// A file that `import` reads.
  package func sealed() throws -> Summary {
    try perform("export") {
      let (header, key) = try lock()
      return { scans, sink in try write(scans, to: ExportWriter(header, key: key, sink: sink)) }
    }
  }

  /// JSON Lines, in the clear.
  package func opened() throws -> Summary {
    try perform("export --decrypt", opens: true) {
      if let owner = session.ownerAccess?.owner {
        if try session.ownerKeyTable()?.row(of: owner) != nil {
          _ = try session.storedKey(ofOwner: owner)
        } else if try !session.hasRows(ofOwner: owner, in: tables()) {
          throw MigrationError(.usage, "owner \(owner) has no key and no rows", hint: "check the id")
        }
      }
      _ = try session.keyring()
      return writeLines
    }
  }

  private typealias Sink = ([UInt8]) throws -> Void
  private typealias Writing = ([TableScan], @escaping Sink) throws -> [Tally]

  /// `unlock` checks the credential before anything is recorded, and the history has its entry before a row is read.
  private func perform(_ command: String, opens: Bool = false, unlock: () throws -> Writing) throws -> Summary {
    var published: Summary?
    let summary = try session.perform(command) {
      // The connection was lost while the history was being completed.
      if let published { return published }
      let tables = try tables()
      let write = try unlock()
      let file = try newFile()
      session.warnOfTablesLeftOut()
      try session.transaction { _ in }
      let treatment: TableScan.Treatment = opens ? .opened : owner == nil ? .verbatim : .underOwnKey
      var tallies: [Tally] = []
      try session.phase(.export) {
        let names = try tables.map(\.name) + [session.ownerKeyTable()?.catalog.name].compactMap(\.self)
        try session.store.withConsistentRead(of: names) {
          tallies = try write(tables.map { try TableScan($0, treatment, in: session) }) { bytes in
            try FaultInjection.step()
            try file.write(bytes)
          }
        }
      }
      try file.publish()
      let summary = self.summary(of: tallies, isOpened: opens)
      session.history?.notes = [summary.message]
      published = summary
      return summary
    }
    return summary.status == .stopped
      ? Summary(.stopped, "stopped; no file was written", hint: "repeat the command") : summary
  }

  private func tables() throws -> [ProtectedTable] {
    try session.requireNoRotationOrRollback()
    let tables = session.presentTables()
    guard !tables.isEmpty else {
      throw MigrationError(
        .usage, "\(session.catalog.label) has no encrypted table to export",
        hint: "check --database; `migrator run` encrypts the policy's tables")
    }
    if let owner {
      try session.actAsOwner(owner, of: tables)
      return tables.filter { $0.hasOwners }
    }
    guard session.state.key != nil else {
      throw MigrationError(.usage, "\(session.catalog.label) has only owners' keys", hint: "name one with --owner")
    }
    return tables
  }

  private func newFile() throws -> PendingFile {
    do {
      return try PendingFile(at: path)
    } catch let error as FieldCryptoError {
      throw MigrationError(.usage, error.description, hint: "choose another path after --out")
    }
  }

  /// An owner's file has no slot, on which they could guess at the operator's passphrase.
  private func lock() throws -> (ExportFormat.Header, EncryptionKey) {
    guard let owner = session.ownerAccess?.owner else {
      let key = try session.dataKey()
      return (.init(kid: key.id, slots: try session.state.slots.filter { try $0.isAuthentic(under: key) }), key)
    }
    let key = try session.storedKey(ofOwner: owner)
    guard let row = try session.ownerKeyTable()?.row(of: owner) else { throw MigrationError(keyless: owner) }
    return (.init(kid: key.id, owner: .init(row)), key)
  }

  private func write(_ scans: [TableScan], to writer: ExportWriter) throws -> [Tally] {
    try writer.write(
      .manifest,
      ExportFormat.Manifest(
        engine: session.catalog.engine, time: Date().timestamp, key: owner == nil ? session.state.key : nil,
        keyIDs: owner == nil ? nil : session.state.key?.allIDs, tables: scans.map(ExportFormat.Table.init)))
    let hasAllOwners = owner == nil && scans.contains { $0.table.hasOwners }
    if hasAllOwners {
      try session.forEachOwnerKey(isConsistent: true) { try writer.write(.ownerKey, ExportFormat.OwnerKey($0)) }
    }
    let tallies = try scans.enumerated().map { position, scan in
      try writer.write(.section, ExportFormat.Section(table: position))
      return try scan.forEachRow { try writer.write(row: $0.cells) }
    }
    for erasure in hasAllOwners ? try session.store.all(Erasure.self) : [] { try writer.write(.erasure, erasure) }
    try writer.finish()
    return tallies
  }

  private func writeLines(_ scans: [TableScan], to sink: @escaping Sink) throws -> [Tally] {
    var text: [UInt8] = []
    let tallies = try scans.map { scan in
      let lines = JSONLines(scan)
      return try scan.forEachRow { row in
        lines.append(row, to: &text)
        guard text.count >= Self.bytesPerWrite else { return }
        try sink(text)
        text.removeAll(keepingCapacity: true)
      }
    }
    try sink(text)
    return tallies
  }

  private func summary(of tallies: [Tally], isOpened: Bool) -> Summary {
    let rows = tallies.map(\.rows).reduce(0, +)
    let whose = session.ownerAccess.map { " of owner \($0.owner)" } ?? ""
    var summary = Summary(
      .done,
      "exported \(rows.counting("row"))\(whose) from \(tallies.count.counting("table")) into \(path)"
        + (isOpened ? ", in plaintext" : ""),
      hint: isOpened
        ? "delete the file once it is handed over" : "`import` loads it into the same tables of another database")
    for tally in tallies { summary.add(tally) }
    summary.counts[.exported] = rows
    guard summary.counts.total(of: TableScan.unopened) > 0 else { return summary }
    summary.message += "; written unopened: \(summary.counts.listing(TableScan.unopened))"
    if summary.counts.total(of: Outcome.faults) > 0 {
      (summary.status, summary.hint) = (.failed, "the file is whole; `migrator verify` gives the remedies")
    }
    return summary
  }
}

extension ExportFormat.Table {
  /// What was done to the source's schema, and found in its rows, says nothing of another database.
  fileprivate init(_ scan: TableScan) {
    var columns = scan.columns.map { ExportFormat.Column(name: $0.name, type: $0.type.sql, encoding: $0.type.encoding) }
    if scan.endsWithRowid { columns[columns.count - 1].isRowid = true }
    self.init(record: scan.table, columns: columns, rows: scan.rowCount)
    (record.edits, record.validation, record.scrub) = ([], nil, nil)
  }
}
