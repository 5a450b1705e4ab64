import FieldCrypto
import MigrationEngine
import OwnerKeys
import StoreAPI
import Wording

/// `import`: schema, state, keys, rows and history in one transaction, which ends only after the file has.
package final class Import {
  private static let rowsPerReport = 1000

  let vault: KeyVault
  let tables: Tables
  private let database: OpenDatabase
  private var ledger: Ledger { database.ledger }
  private var reporter: Reporter { database.reporter }
  private var owners: KeyPerOwner { KeyPerOwner(in: database) }
  private let path: String
  private let credential: ImportCredential
  /// A reader whose rows are still to come. An attempt that is repeated opens the file again.
  private var unread: ExportReader?
  private var unlocked: (header: ExportFormat.Header, key: EncryptionKey)?
  private var loaded: Summary?

  /// `oldKey` is the export's, for a database that a rotation has since moved to another.
  package init(from path: String, oldKey: EncryptionKey?, recoveryCode: RecoveryCode?, in database: OpenDatabase) {
    self.path = path
    self.database = database
    vault = database.vault
    tables = database.tables
    credential = ImportCredential(
      path: path, oldKey: oldKey, recoveryCode: recoveryCode, ledger: database.ledger, vault: vault,
      reporter: database.reporter)
  }

  package func run() throws -> Summary {
    // It is one transaction, however long its file, so that a damaged one leaves nothing behind.
    tables.store.limitLocks(to: nil)
    let summary = try database.runner.perform("import", attempt)
    guard summary.status == .stopped, summary.counts[.plaintext] == 0 else { return summary }
    return Summary(.stopped, "stopped; nothing was changed", hint: "repeat the command")
  }

  private func attempt() throws -> Summary {
    // After a lost connection, the history tells whether the commit arrived.
    if let loaded, try ledger.hasStoredEntry() {
      // So that the ledger knows that it has written, and completes the entry.
      try ledger.transaction { _ in }
      return loaded
    }
    try tables.requireNoRotationOrRollback()
    if let unfinished = ledger.state.liveMigrations.first(where: { $0.status == .encrypting || $0.status == .prepared })
    {
      throw MigrationError(
        .usage, "migration \(unfinished.id) is unfinished", hint: "finish it with `\(command: .run)`")
    }
    let file = try unread ?? open()
    unread = file
    try credential.requireVouchedKey(of: file)
    let keys = try ImportKeys(file, ledger: ledger, vault: vault, tables: tables)
    let matches = try file.manifest.tables.map { try TableMatch($0, in: tables) }
    guard Set(matches.map(\.record.name)).count == matches.count else {
      throw MigrationError(
        .usage, "two tables of the export have one name here", hint: "import it into Postgres, with the same schemas")
    }
    let owner = file.header.owner?.row.ownerID
    let arrival = try Arrival(of: matches.map(\.record), isOwners: owner != nil, in: database)
    var warnings: [Finding] = []
    try reporter.phase(.import) {
      try ledger.transaction { state in
        let file = try unread.take() ?? open()
        if let key = keys.adopted { (state.key, state.slots) = (key, file.header.slots ?? []) }
        let keyring = try ExportKeyring(file)
        let ownKeyring = try self.keyring(of: state, orUnder: file.key)
        let intake = try arrival.prepare(recordingIn: &state).map {
          try OwnerKeyIntake(
            into: $0, of: owner, keys: keys, keyring: keyring, ownKeyring: ownKeyring, ledger: ledger, owners: owners)
        }
        let context = ImportContext(
          tables: tables, vault: vault, keys: keys, keyring: keyring, hasMainKey: state.key != nil,
          ownKeyring: ownKeyring,
          intake: intake, owner: owner,
          isSameEngine: file.manifest.engine == tables.catalog.engine)
        let conversions = try matches.compactMap { match in
          try state.tables.first { $0.name == match.record.name }.map {
            try RowConversion(match, to: $0, in: tables.store.describe($0.name), during: context)
          }
        }
        for conversion in conversions where !conversion.findsCopies {
          try requireNoRows(of: owner, in: conversion.destination.table, state)
        }
        let rows = try load(file, conversions, intake)
        warnings = intake?.warnings ?? []
        let plaintext = try record(matches, conversions, in: &state, during: context)
        loaded = summary(
          of: file, rows: rows, resealed: conversions.map(\.resealed).reduce(0, +), plaintext: plaintext)
        ledger.notes = [loaded?.message ?? ""]
      }
    }
    for warning in warnings { reporter.warn(warning) }
    return loaded ?? Summary(.done, "")
  }

  private func open() throws -> ExportReader {
    try ExportReader(path, from: OpenFile(reading: path).read) { header in
      let known = try unlocked ?? (header, credential.key(for: header))
      guard known.header == header else { throw ExportReader.damage(to: path, "changed while it was being read") }
      unlocked = known
      return known.key
    }
  }

  /// For a table in which a row would not collide with its copy. An owner's file can double only that owner's rows.
  private func requireNoRows(of owner: OwnerID?, in table: TableCatalog, _ state: State) throws {
    let records = state.tables.filter { $0.name == table.name }
    guard
      try owner.map({ try owners.hasRows(ofOwner: $0.description, in: records) })
        ?? tables.store.hasRows(in: table, where: "1 = 1")
    else { return }
    let whose = owner.map { " of owner \($0)" } ?? ""
    throw MigrationError(
      .usage, "\(table.name) has rows\(whose), and no key by which to tell whether they are the export's",
      hint: "import into an empty table, or give it a primary key on columns that the export has; nothing was changed")
  }

  /// Returns how many rows there were.
  private func load(_ file: ExportReader, _ conversions: [RowConversion], _ intake: OwnerKeyIntake?) throws -> Int {
    let loader = try tables.store.loading().loader(
      into: conversions.map(\.destination) + (intake.map { [$0.destination] } ?? []))
    func addKey(_ cells: [Value?]) throws {
      try reporter.checkSignal()
      try loader.add(cells, to: conversions.count)
    }
    if let row = file.header.owner?.row {
      try intake?.take(row, adding: addKey)
      guard intake?.forgottenOwners.isEmpty != false else {
        throw MigrationError(
          .failed, "the key of owner \(row.owner) was destroyed in this database",
          hint: "an import does not undo an erasure; use another database")
      }
    }
    var counts = conversions.map { _ in 0 }
    while let item = try file.next() {
      switch item {
      case .ownerKey(let row): try intake?.take(row, adding: addKey)
      case .erasure(let erasure): try intake?.take(erasure)
      case .row(let cells, let table):
        try intake?.flush(adding: addKey)
        let conversion = conversions[table]
        try loader.add(conversion.convert(cells), to: table)
        counts[table] += 1
        let done = counts[table]
        let total = file.manifest.tables[table].rows
        guard done % Self.rowsPerReport == 0 || done == total else { continue }
        let rows = (done - 1) % Self.rowsPerReport + 1
        try reporter.advance(.import, in: conversion.destination.table.name, by: rows, to: done, of: total)
      }
    }
    try intake?.flush(adding: addKey)
    try intake?.finish()
    try loader.finish()
    try reporter.checkSignal()
    return counts.reduce(0, +)
  }

  /// Records what a run now owes, and returns how many values it has to encrypt.
  private func record(
    _ matches: [TableMatch], _ conversions: [RowConversion], in state: inout State, during context: ImportContext
  ) throws -> Int {
    var total = 0
    for (source, conversion) in zip(matches.map(\.record), conversions) {
      guard let table = state.tables.first(where: { $0.name == source.name }) else { continue }
      state.key?.seals += conversion.resealed
      // A table that owes a first pass has rows of its own, which may be anybody's.
      let owner = table.progress.needsEncrypting ? nil : context.owner
      let keyring = table.hasOwners ? context.keyring : context.ownKeyring ?? context.keyring
      let plaintext = try countPlaintext(in: table, of: owner, keyring: keyring)
      total += plaintext
      if plaintext > 0 || conversion.lacksIndexes || !source.progress.isValidated {
        state.update(table: table.id) { $0.progress.restart() }
      }
    }
    return total
  }

  private func summary(of file: ExportReader, rows: Int, resealed: Int, plaintext: Int) -> Summary {
    let whose = file.header.owner.map { " of owner \($0.userID)" } ?? ""
    var summary = Summary(
      .done,
      "imported \(rows.counting("row"))\(whose) into \(file.manifest.tables.count.counting("table")) from \(path), "
        + "made at \(file.manifest.time) under the key \(file.header.kid)",
      hint: "`\(command: .verify)` authenticates every value")
    (summary.counts[.imported], summary.counts[.rotated]) = (rows, resealed)
    guard plaintext > 0 else { return summary }
    summary.status = .stopped
    summary.counts[.plaintext] = plaintext
    summary.message += "; its tables hold \(plaintext.counting("value")) in plaintext"
    summary.hint =
      "do not import again: `\(command: .run)` encrypts them, with \(option: .owner) for an owner who holds their own key"
    return summary
  }
}
