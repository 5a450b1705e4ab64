import FieldCrypto

/// Lets go of the keys that no field needs any more, once a census has shown that nothing else does.
struct KeyRelease {
  let session: Session
  /// Columns whose values only look like ciphertext.
  var lookalikes: [TableName: Set<String>] = [:]

  private var state: State { session.state }
  private var isLast: Bool { state.tables.allSatisfy(\.fields.isEmpty) }

  /// Fails `summary` if ciphertext is left. With `destroysState`, the caller is about to remove what the keys are kept in.
  func perform(destroysState: Bool, amending summary: inout Summary) throws {
    let removesOwnerKeys = state.hasIdleOwnerKeys
    guard isLast || removesOwnerKeys else { return }
    if state.key != nil { _ = try session.dataKey() }

    var census = try Census(of: sought(), in: session).take(lookalikes: lookalikes)
    if state.migrations.isEmpty { census.found += try otherLibrariesValues() }
    for finding in census.found + census.unread { session.warn(finding) }
    let destroysKeys = removesOwnerKeys || (destroysState && state.key != nil)
    if let objection = census.objection(needsEveryTable: destroysKeys), !session.options.ignoresUnlisted {
      // To forget is to accept that values stay, and their keys with them.
      if session.options.forgets && !destroysState { return }
      return summary.fail(because: objection + (state.key == nil ? "" : "; the keys stay"), hint: Census.Result.remedy)
    }
    if removesOwnerKeys { try session.releaseOwnerKeys() }
    // The next migration may use any key, unless the application's blind indexes are under an earlier one.
    guard state.tables.isEmpty, state.slots.isEmpty, state.ownerKeys == nil, state.key?.earlier.isEmpty == true else {
      return
    }
    try session.commit { $0.key = nil }
  }

  private func sought() throws -> Census.Keys {
    var keys = Census.Keys()
    if state.hasIdleOwnerKeys, let table = try session.ownerKeyTable(), let main = state.key?.allIDs {
      var known: [KeyID: Bool] = [:]
      keys.includes = { id in
        if known.count > 10_000 { known = [:] }
        let isOurs = try known[id] ?? (table.row(holding: id)?.mainKeyID.map(main.contains) == true)
        known[id] = isOurs
        return isOurs
      }
    }
    guard isLast else { return keys }
    if let key = session.key { keys.held = [key] + (state.key?.earlierKeys(under: key) ?? []) }
    keys.ids = (keys.held.map(\.id) + (state.key?.allIDs ?? []) + state.migrations.compactMap(\.snapshot.keyID))
      .uniqued()
    keys.areUnknown = state.migrations.isEmpty && state.key == nil
    return keys
  }

  /// With no record at all, only the policy can say where to look for ciphertext that is under no key of ours.
  private func otherLibrariesValues() throws -> [Finding] {
    try (session.policy?.tables ?? []).flatMap { entry -> [Finding] in
      guard let table = session.catalog.table(named: entry.name.value).flatMap({ session.catalog.tables[$0] }),
        table.isReadable
      else { return [] }
      return try entry.fields.compactMap { field in
        guard let library = field.library,
          let column = session.catalog.column(named: (field.into ?? field.name).value, in: table)
        else { return nil }
        let text = "CAST(\(SQLText.quote(column.name)) AS text)"
        let start = library.prefix.map { "substr(\(text), 1, \($0.count)) = \(SQLText.literal($0))" }
        guard let test = field.into == nil ? start : "length(\(text)) > 2",
          try session.store.hasRows(in: table, where: test)
        else { return nil }
        return Finding(
          .unlistedCiphertext, table.name, column.name, "holds ciphertext, and this database has no record of it",
          remedy: "`migrator run` records the policy's fields, after which they can be rolled back")
      }
    }
  }
}
