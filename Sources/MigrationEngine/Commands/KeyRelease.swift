import StoreAPI
import Wording

/// Lets go of the keys that no field needs any more, once a census has shown that nothing else does.
struct KeyRelease {
  struct Terms {
    /// Whether the caller is about to remove what the keys are kept in.
    var destroysState = false
    var ignoresUnlisted = false
    var forgets = false
    /// Columns in which some values only look like ciphertext.
    var lookalikes: [TableName: Set<String>] = [:]
    /// Columns whose ciphertext is the application's, as it was before a conversion.
    var applicationsColumns: [TableName: Set<String>] = [:]
  }

  private let ledger: Ledger
  private let vault: KeyVault
  private let tables: Tables
  private let reporter: Reporter
  private let owners: any Owners

  init(in database: OpenDatabase) {
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    owners = database.owners
  }

  private var state: State { ledger.state }
  private var isLast: Bool { state.tables.allSatisfy(\.fields.isEmpty) }

  /// Fails `summary` if ciphertext is left.
  func perform(_ terms: Terms, amending summary: inout Summary) throws {
    let removesOwnerKeys = state.hasIdleOwnerKeys
    guard isLast || removesOwnerKeys else { return }
    if state.key != nil { _ = try vault.dataKey() }

    var census = try Census(of: sought(), in: tables).take(lookalikes: terms.lookalikes)
    census.found.removeAll { finding in
      terms.applicationsColumns.contains { $0.description == finding.table && $1.contains(finding.column ?? "") }
    }
    if state.migrations.isEmpty { census.found += try otherLibrariesValues() }
    for finding in census.found + census.unread { reporter.warn(finding) }
    let destroysKeys = removesOwnerKeys || (terms.destroysState && state.key != nil)
    if let objection = census.objection(needsEveryTable: destroysKeys), !terms.ignoresUnlisted {
      // To forget is to accept that values stay, and their keys with them.
      if terms.forgets && !terms.destroysState { return }
      return summary.fail(because: objection + (state.key == nil ? "" : "; the keys stay"), hint: Census.Result.remedy)
    }
    if removesOwnerKeys { try owners.release() }
    // The next migration may use any key, unless the application's blind indexes are under an earlier one.
    guard state.tables.isEmpty, state.slots.isEmpty, state.ownerKeys == nil, state.key?.earlier.isEmpty == true else {
      return
    }
    try ledger.commit { $0.key = nil }
  }

  private func sought() throws -> Census.Keys {
    var keys = Census.Keys()
    if state.hasIdleOwnerKeys { keys.includes = try owners.releasedKeys() }
    guard isLast else { return keys }
    if let key = vault.key { keys.held = [key] + (state.key?.earlierKeys(under: key) ?? []) }
    keys.ids = (keys.held.map(\.id) + (state.key?.allIDs ?? []) + state.migrations.compactMap(\.snapshot.keyID))
      .uniqued()
    keys.areUnknown = state.migrations.isEmpty && state.key == nil
    return keys
  }

  /// With no record at all, only the policy can say where to look for ciphertext that is under no key of ours.
  private func otherLibrariesValues() throws -> [Finding] {
    try (tables.policy?.tables ?? []).flatMap { entry -> [Finding] in
      guard let table = tables.catalog.table(named: entry.name.value).flatMap({ tables.catalog.tables[$0] }),
        table.isReadable
      else { return [] }
      return try entry.fields.compactMap { field in
        guard let library = field.library,
          let column = tables.catalog.column(named: (field.into ?? field.name).value, in: table)
        else { return nil }
        let text = "CAST(\(SQLText.quote(column.name)) AS text)"
        let start = library.format.marker.map { "substr(\(text), 1, \($0.count)) = \(SQLText.literal($0))" }
        guard let test = field.into == nil ? start : "length(\(text)) > 2",
          try tables.store.hasRows(in: table, where: test)
        else { return nil }
        return Finding(
          .unlistedCiphertext, table.name, column.name, "holds ciphertext, and this database has no record of it",
          remedy: "`\(command: .run)` records the policy's fields, after which they can be rolled back")
      }
    }
  }
}

extension State {
  /// Whether no field is under an owner's key any more, and nothing that a rollback has stopped tracking can be.
  fileprivate var hasIdleOwnerKeys: Bool {
    ownerKeys?.hasUntrackedValues == false && tables.allSatisfy { !$0.hasOwners || $0.fields.isEmpty }
  }
}
