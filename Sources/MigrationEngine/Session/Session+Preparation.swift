import FieldCrypto

extension Session {
  /// Records the policy's tables, before anything is changed for them. New fields join the migration `next`.
  func adopt(_ drafts: [TableDraft], as next: Int) throws {
    let isForOneOwner = ownerAccess != nil
    let abandoned = state.tables.filter { $0.fields.contains(where: \.isRollingBack) }.map(\.id)
    let keyring = try keyring()
    var adopted = state
    if ownerAccess?.hasMainKey != false { adopted.key = try state.key ?? newKeyRecord() }
    for index in adopted.tables.indices where !isForOneOwner {
      adopted.tables[index].updateFields { $0.isListed = false }
    }
    for draft in drafts {
      var record = draft.record
      if draft.owesFirstPass || abandoned.contains(record.id) { record.owed = [.encrypt, .validate, .scrub] }
      for index in record.fields.indices where record.fields[index].isListed && !record.fields[index].isUnderMainKey {
        let key = try record.fields[index].key(in: keyring)
        record.fields[index].library?.keyID = key.id
      }
      record.updateFields {
        if $0.isListed { $0.isRollingBack = false }
        if $0.isListed && options.assumesPlaintext { $0.holdsLookalikes = true }
        if $0.isListed && $0.twin != nil && options.prefer == .ciphertext && !isForOneOwner { $0.isSwitched = true }
      }
      for index in record.fields.indices where draft.newFields.contains(record.fields[index].column) {
        record.fields[index].blankTwin = try blankTwin(of: record.fields[index], in: draft.table)
      }
      adopted.put(record)
    }
    for migration in adopted.migrations where migration.status == .rollingBack {
      let fields = adopted.tables.flatMap(\.fields).filter { $0.migration == migration.id }
      if !fields.isEmpty && !fields.contains(where: \.isRollingBack) {
        adopted.update(migration: migration.id) { $0.status = .validating }
      }
    }
    if case let fields = drafts.flatMap({ draft in draft.newFields.map { "\(draft.record.name).\($0)" } }),
      !fields.isEmpty
    {
      // While one is `encrypting` the policy may not change, and a client's store may never see a whole run.
      adopted.migrations.append(
        Migration(
          id: next, status: isForOneOwner ? .validating : .encrypting, fields: fields, startedAt: Date().timestamp,
          snapshot: try Snapshots(session: self).newRecord(for: next)))
    }
    guard !abandoned.isEmpty else { return try commit { $0 = adopted } }
    try transaction {
      try walker.clear([.decrypt, .encrypt, .validate])
      $0 = adopted
    }
  }

  /// The type of the empty values in a twin column that the application has made, if it has any.
  private func blankTwin(of field: ProtectedField, in table: TableCatalog) throws -> ValueType? {
    guard let twin = field.twin.flatMap({ table[column: $0] }), twin.holdsAnyText || twin.holdsBlobs else { return nil }
    let name = SQLText.quote(twin.name)
    guard try store.hasRows(in: table, where: "length(\(name)) = 0") else { return nil }
    return try twin.holdsAnyText && store.hasRows(in: table, where: "\(name) = ''") ? .text : .blob
  }

  func prepare(_ drafts: [TableDraft]) throws {
    var work = try drafts.map { ($0.record.id, try $0.edits(in: catalog)) }
    for table in state.tables where table.listedFields.isEmpty {
      if let described = catalog.tables[table.name] { work.append((table.id, table.guardEdits(in: described))) }
    }
    guard work.contains(where: { !$1.isEmpty }) || state.migrations.last?.status == .encrypting else {
      return try prepareOwnerKeys()
    }
    try phase(.prepare) {
      try prepareOwnerKeys()
      for (id, edits) in work {
        guard let table = state.tables.first(where: { $0.id == id }) else { continue }
        try pacer.checkStop()
        try apply(edits, to: table)
      }
    }
  }
}
