import FieldCrypto

extension Session {
  /// Takes a table's rows, or a range of them, through a transform. Each job makes one of its own.
  /// A walk that only reads a whole table, or holds its lock, ends in a claim, and so is held to a count.
  func walk(
    _ layout: TableLayout, in phase: Phase, mode: Walk.Mode = .resumable, over range: KeyRange? = nil,
    isSilent: Bool = false, making transform: @escaping (any Keyring) throws -> any RowTransform
  ) throws -> Tally {
    let keyring = try keyring()
    var walk = Walk(phase: phase, layout: layout, mode: mode, variant: options.variant, isSilent: isSilent) { _ in
      try transform(keyring)
    }
    if let cell = layout.owner {
      let (table, access, storesKeys) = (try ownerKeyTable()?.catalog, ownerAccess, walk.writes)
      walk.transformUsesStore = true
      walk.makeTransform = { store in
        let source = try OwnerKeySource(main: keyring, table: table, access: access, store: store)
        return OwnedRows(source, ownerCell: cell, storesKeys: storesKeys, making: transform)
      }
    }
    if !walk.writes { walk.vouchingKey = try keyring.key(for: .values, id: nil, owner: nil) }
    guard range == nil, !walk.writes || mode == .locked else { return try walker.run(walk, over: range) }
    return try RowCount(of: layout.selection, in: store).proving { try walker.run(walk) }
  }

  func validate(_ layout: TableLayout, mode: Walk.Mode, phase: Phase = .validate) throws -> Tally {
    try walk(layout, in: phase, mode: mode) { try Validator(layout, keyring: $0) }
  }
}
