import FieldCrypto
import MigrationEngine
import OwnerKeys
import StoreAPI
import Wording

/// `export`: the recorded tables, or one owner's rows of them, from one consistent read into a new file.
package struct Export {
  private static let bytesPerWrite = 256 << 10

  private let runner: Runner
  private let ledger: Ledger
  private let vault: KeyVault
  private let tables: Tables
  private let reporter: Reporter
  private let owners: KeyPerOwner
  private let path: String
  private let owner: String?

  package init(to path: String, owner: String?, in database: OpenDatabase) {
    self.path = path
    self.owner = owner
    runner = database.runner
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    owners = KeyPerOwner(in: database)
  }

  /// A file that `import` reads.
  package func sealed() throws -> Summary {
    try perform("export") {
      let (header, key) = try lock()
      return { scans, sink in try write(scans, to: ExportWriter(header, key: key, sink: sink)) }
    }
  }

  package enum Layout: String, CaseIterable, Sendable {
    case jsonLines = "jsonl"
    case csv
  }

  /// In the clear. `command` is what the history calls it.
  package func opened(as command: String, in layout: Layout = .jsonLines) throws -> Summary {
    try perform(command, opens: true) {
      if let owner = vault.scope.access?.owner {
        if try owners.keyTable()?.row(of: owner) != nil {
          _ = try owners.storedKey(ofOwner: owner)
        } else if try !owners.hasRows(ofOwner: owner, in: exportedTables()) {
          throw MigrationError(.usage, "owner \(owner) has no key and no rows", hint: "check the id")
        }
      }
      _ = try vault.keyring()
      return { try writeLines($0, in: layout, to: $1) }
    }
  }

  private typealias Sink = ([UInt8]) throws -> Void
  private typealias Writing = ([TableScan], @escaping Sink) throws -> [Tally]

  /// `unlock` checks the credential before anything is recorded, and the history has its entry before a row is read.
  private func perform(_ command: String, opens: Bool = false, unlock: () throws -> Writing) throws -> Summary {
    var published: Summary?
    let summary = try runner.perform(command) {
      // The connection was lost while the history was being completed.
      if let published { return published }
      let records = try exportedTables()
      let write = try unlock()
      let file = try newFile()
      warnOfTablesLeftOut()
      try ledger.transaction { _ in }
      let sealedTreatment: TableScan.Treatment = owner == nil ? .verbatim : .underOwnKey
      let treatment = opens ? .opened : sealedTreatment
      var tallies: [Tally] = []
      try reporter.phase(.export) {
        let names = try records.map(\.name) + [owners.keyTable()?.catalog.name].compactMap(\.self)
        try tables.store.withConsistentRead(of: names) {
          tallies = try write(
            records.map { try TableScan($0, treatment, in: tables, vault: vault, owners: owners, reporter: reporter) }
          ) { bytes in
            try FaultInjection.step()
            try file.write(bytes)
          }
        }
      }
      try file.publish()
      let summary = self.summary(of: tallies, isOpened: opens)
      ledger.notes = [summary.message]
      published = summary
      return summary
    }
    return summary.status == .stopped
      ? Summary(.stopped, "stopped; no file was written", hint: "repeat the command") : summary
  }

  /// The policy's tables that no run has recorded.
  private func warnOfTablesLeftOut() {
    for entry in tables.policy?.tables ?? [] where !entry.fields.isEmpty && (vault.scope.isWhole || entry.keyPer != nil)
    {
      let name = tables.catalog.table(named: entry.name.value) ?? TableName(name: entry.name.value)
      if ledger.state.protectedTable(named: name) != nil { continue }
      reporter.warn(
        Finding(
          .tableNotExported, name, nil, "is left out: it is in the policy, but no run has encrypted it",
          remedy: "`\(command: .run)`, then export again"))
    }
  }

  private func exportedTables() throws -> [ProtectedTable] {
    try tables.requireNoRotationOrRollback()
    let present = ledger.state.tables.filter { !tables.presentFields(of: $0).isEmpty }
    guard !present.isEmpty else {
      throw MigrationError(
        .usage, "\(tables.catalog.label) has no encrypted table to export",
        hint: "check \(option: .database); `\(command: .run)` encrypts the policy's tables")
    }
    if let owner {
      try owners.enterScope(of: owner, in: present, makesKey: false)
      return present.filter(\.hasOwners)
    }
    guard ledger.state.key != nil else {
      throw MigrationError(
        .usage, "\(tables.catalog.label) has only owners' keys", hint: "name one with \(option: .owner)")
    }
    return present
  }

  private func newFile() throws -> PendingFile {
    do {
      return try PendingFile(at: path)
    } catch let error as FieldCryptoError {
      throw MigrationError(.usage, error.description, hint: "choose another path after \(option: .out)")
    }
  }

  /// An owner's file has no slot, on which they could guess at the operator's passphrase.
  private func lock() throws -> (ExportFormat.Header, EncryptionKey) {
    guard let owner = vault.scope.access?.owner else {
      let key = try vault.dataKey()
      return (.init(kid: key.id, slots: try ledger.state.slots.filter { try $0.isAuthentic(under: key) }), key)
    }
    let key = try owners.storedKey(ofOwner: owner)
    guard let row = try owners.keyTable()?.row(of: owner) else { throw MigrationError(keyless: owner) }
    return (.init(kid: key.id, owner: .init(row)), key)
  }

  private func write(_ scans: [TableScan], to writer: ExportWriter) throws -> [Tally] {
    try writer.write(
      .manifest,
      ExportFormat.Manifest(
        engine: tables.catalog.engine, time: Date().timestamp, key: owner == nil ? ledger.state.key : nil,
        keyIDs: owner == nil ? nil : ledger.state.key?.allIDs, tables: scans.map(ExportFormat.Table.init)))
    let hasAllOwners = owner == nil && scans.contains { $0.table.hasOwners }
    if hasAllOwners {
      try owners.forEachKey(isConsistent: true) { try writer.write(.ownerKey, ExportFormat.OwnerKey($0)) }
    }
    let tallies = try scans.enumerated().map { position, scan in
      try writer.write(.section, ExportFormat.Section(table: position))
      return try scan.forEachRow { try writer.write(row: $0.cells) }
    }
    for erasure in hasAllOwners ? try ledger.all(Erasure.self) : [] { try writer.write(.erasure, erasure) }
    try writer.finish()
    return tallies
  }

  private func writeLines(_ scans: [TableScan], in layout: Layout, to sink: @escaping Sink) throws -> [Tally] {
    let csv = layout == .csv ? CSVLines(scans) : nil
    var text = csv?.header ?? []
    let tallies = try scans.map { scan in
      let append = csv?.writer(of: scan) ?? JSONLines(scan).append
      return try scan.forEachRow { row in
        append(row, &text)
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
    let whose = vault.scope.access.map { " of owner \($0.owner)" } ?? ""
    var summary = Summary(
      .done,
      "exported \(rows.counting("row"))\(whose) from \(tallies.count.counting("table")) into \(path)"
        + (isOpened ? ", in plaintext" : ""),
      hint: isOpened
        ? "delete the file once it is handed over" : "`import` loads it into the same tables of another database")
    for tally in tallies { summary.add(tally) }
    summary.counts[.exported] = rows
    guard summary.counts.total(of: TableScan.unopened) > 0 else { return summary }
    summary.message += "; written unopened: \(summary.counts.listing(Outcome.statuses(TableScan.unopened)))"
    if summary.counts.total(of: Outcome.faults) > 0 {
      summary.end(.failed, summary.message, hint: "the file is whole; `\(command: .verify)` gives the remedies")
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
    record.edits = []
    record.validation = nil
    record.scrub = nil
  }
}
