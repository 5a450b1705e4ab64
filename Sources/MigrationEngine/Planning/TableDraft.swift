import MigrationPolicy
import StoreAPI
import Wording

/// One table of the policy, resolved against the catalog and merged with what is recorded of it.
package struct TableDraft {
  package let entry: TablePolicy
  package let table: TableCatalog
  /// The record as a run will store it.
  package private(set) var record: ProtectedTable
  package private(set) var key: WalkKey?
  private(set) var newFields: [String] = []
  /// Fields whose first pass over some rows has not ended, so that the schema's hazards still lie ahead of them.
  private(set) var startingFields: [String] = []
  private(set) var newLookups: [String] = []
  /// Whether rows that were passed over before now need work.
  private(set) var widensScope = false
  /// Settings that differ from the recorded ones and cannot change.
  package private(set) var conflicts: [Hazard] = []

  init(
    _ entry: TablePolicy, _ table: TableCatalog, _ catalog: Catalog, from recorded: ProtectedTable, state: State,
    migration: Int
  ) throws {
    self.entry = entry
    self.table = table
    record = recorded

    for index in record.fields.indices { record.fields[index].isListed = false }
    adoptVersionColumn(catalog)
    try adoptOwnerColumn(catalog)
    let prepared = state.preparedMigration?.id
    let encrypting = Set(state.migrations.filter { $0.status == .encrypting }.map(\.id))
    for policy in entry.fields {
      let field = try draft(policy, catalog, recorded: recorded, migration: migration)
      let was = recorded.fields.first { $0.column == field.column }
      let reachesNewRows =
        was?.isListed != true || was?.migration != field.migration || was?.condition != field.condition
        || recorded.ownerColumn != record.ownerColumn
      // All that a first run asks of a field, it asks of one that is only prepared.
      if was?.migration == field.migration && field.migration == prepared { newFields.append(field.column) }
      if reachesNewRows || encrypting.contains(field.migration) || field.migration == prepared {
        startingFields.append(field.column)
      }
    }
    key = try chooseKey(catalog)
    record.key = key?.names ?? record.key
    for index in record.fields.indices where newFields.contains(record.fields[index].column) {
      let field = record.fields[index]
      // The application may have sealed values under it since `prepare`.
      if field.bind != .row || field.rowKey.isEmpty {
        record.fields[index].rowKey = key?.isImplicit == false ? record.key : []
      }
      record.fields[index].keptChecks = keptChecks(of: field, in: catalog)
      if field.source?.isForeign == true, field.source?.rowKey.isEmpty == true {
        record.fields[index].earlier?[0].rowKey = key?.isImplicit == false ? record.key : []
      }
    }
    let unique = uniqueBlindIndexes
    record.uniqueIndexes = unique.isEmpty ? nil : unique
    record.isGuarded = entry.isGuarded ?? !unique.isEmpty
  }

  package var needsFirstPass: Bool { !newFields.isEmpty || !newLookups.isEmpty || widensScope }

  func field(_ column: String) -> ProtectedField? { record.fields.first { $0.column == column } }

  func policy(of column: String, in catalog: Catalog) -> FieldPolicy? {
    entry.fields.first { catalog.sameName($0.name.value, column) }
  }

  func asksForContext(of column: String, in catalog: Catalog) -> Bool {
    (policy(of: column, in: catalog)?.context ?? entry.context) != nil
  }

  /// The conditions as written, for errors that point into the policy.
  var writtenConditions: [Located<String>] {
    ([entry.when, entry.first] + entry.fields.map(\.when)).compactMap(\.self)
  }

  private mutating func adoptVersionColumn(_ catalog: Catalog) {
    let wanted = entry.versionColumn.map { spelled($0.value, catalog) }
    guard let recorded = record.versionColumn, !record.fields.isEmpty else {
      widensScope = wanted != record.versionColumn && !record.fields.isEmpty
      record.versionColumn = wanted
      return
    }
    if wanted == recorded { return }
    conflicts.append(
      .blocker(
        .fieldChanged, nil, .always, "was encrypted with the version column \(recorded)",
        remedy: "set `version_column: \(recorded)`, or roll the table back first"))
  }

  private mutating func adoptOwnerColumn(_ catalog: Catalog) throws {
    let wanted = try entry.keyPer.map { try catalog.resolve($0, in: table).name }
    if record.fields.isEmpty { record.ownerColumn = wanted }
    // A value under the main key is moved to its owner's, as one that has changed hands is.
    if record.ownerColumn == nil && wanted != nil
      && record.fields.allSatisfy({ $0.library == nil && $0.tier == nil && !$0.needsSource })
    {
      record.ownerColumn = wanted
      widensScope = true
    }
    if wanted == record.ownerColumn { return }
    conflicts.append(
      .blocker(
        .fieldChanged, nil, .always,
        "was encrypted with \(record.ownerColumn.map { "`key_per: \($0)`" } ?? "no `key_per`")",
        remedy: "put the setting back, or roll the table back first"))
  }

  /// As the catalog spells it, if the column exists.
  private func spelled(_ name: String, _ catalog: Catalog) -> String {
    catalog.column(named: name, in: table)?.name ?? name
  }

  private mutating func draft(_ policy: FieldPolicy, _ catalog: Catalog, recorded: ProtectedTable, migration: Int)
    throws(PolicyError) -> ProtectedField
  {
    let dropped = recorded.fields.first { $0.plaintext == .dropped && catalog.sameName($0.column, policy.name.value) }
    var field: ProtectedField
    if let dropped {
      field = dropped
    } else {
      let column = try catalog.resolve(policy.name, in: table)
      field = recorded.fields.first { $0.column == column.name } ?? newField(column, policy, catalog, migration)
    }
    if self.field(field.column)?.isListed == true {
      throw PolicyError(
        "\(table.name).\(field.column) is listed twice", hint: "keep one entry", at: policy.name.location)
    }
    let twin = policy.into.map { spelled($0.value, catalog) }
    if let converted = conversion(of: field, to: policy, twin: twin, migration: migration, in: catalog),
      self.field(field.column) != nil
    {
      field = converted
      newFields.append(field.column)
    }
    if let settings = policy.library, field.library?.settings.reach(ofChangeTo: settings) == .spelling {
      field.library?.settings = settings
      widensScope = true
    }
    checkUnchanged(field, policy, catalog)
    if field.lookup == nil, let lookup = policy.lookup, field.applicationsIndex(in: table) == nil {
      field.lookup = lookup
      field.indexColumn = spelled(indexColumn(of: field, in: catalog), catalog)
      if field.library?.settings.format.sharesLookup == true { field.library?.hashesLookup = true }
      newLookups.append(field.column)
    }
    if let paths = field.paths, case let added = policy.paths.map(\.text).filter({ !paths.contains($0) }),
      !added.isEmpty
    {
      field.paths = paths + added
      widensScope = true
    }
    // Values that have padding keep it, and only `pad: false` stops new ones from getting it.
    if let pad = policy.pad, pad.size != field.pad {
      field.pad = pad.size
      widensScope = widensScope || pad.size != nil
    }
    if (policy.empty == .keep) != (field.keepsEmpty == true) {
      field.keepsEmpty = policy.empty == .keep ? true : nil
      widensScope = true
    }
    let conditions = [entry.when, policy.when].compactMap { $0?.value }
    let condition = conditions.count > 1 ? conditions.map(SQLText.enclose).joined(separator: " AND ") : conditions.first
    widensScope = widensScope || field.condition != condition || !field.isListed
    // Rows that come into reach now have their first pass ahead of them.
    if field.condition != condition || recorded.listedFields.allSatisfy({ $0.column != field.column }) {
      field.isFilled = nil
      if field.twin == nil { field.library?.isValidated = false }
    }
    field.condition = condition
    field.foreign = policy.foreign
    field.isListed = true
    if let index = record.fields.firstIndex(where: { $0.column == field.column }) {
      record.fields[index] = field
    } else {
      record.fields.append(field)
      newFields.append(field.column)
    }
    return field
  }

  private func newField(_ column: TableColumn, _ policy: FieldPolicy, _ catalog: Catalog, _ migration: Int)
    -> ProtectedField
  {
    // A column that an earlier rollback had to leave wide still has its first type on record.
    let type = record.edits.first { $0.kind == .widen && $0.name == column.name }?.type ?? column.type
    let twin = policy.into.map { spelled($0.value, catalog) }
    let tableContext = entry.context?.value ?? table.name.name
    var field = ProtectedField(
      column: column.name, context: policy.context?.value ?? "\(tableContext).\(column.name)", migration: migration,
      bind: policy.bind,
      rowKey: [], originalType: type,
      library: policy.library.map {
        libraryRecord($0, column: twin ?? column.name, context: policy.context?.value, in: catalog)
      },
      paths: policy.paths.isEmpty ? nil : policy.paths.map(\.text), twin: twin)
    field.adoptSealing(of: policy, in: tableContext)
    field.earlier = policy.source.map { [foreignSource($0, of: field, in: catalog)] }
    return field
  }

  private mutating func checkUnchanged(_ field: ProtectedField, _ policy: FieldPolicy, _ catalog: Catalog) {
    var settings: [String] = []
    if field.bind != policy.bind { settings.append("`bind: \(field.bind.rawValue)`") }
    let keepsContext =
      policy.context.map { $0.value == field.context } ?? entry.context.map { field.context.hasPrefix($0.value + ".") }
    if keepsContext == false { settings.append("`context: \(field.context)`") }
    if field.twin != policy.into.map({ spelled($0.value, catalog) }) {
      settings.append(field.twin.map { "`into: \($0)`" } ?? "no `into`")
    }
    if field.member?.name != policy.member {
      settings.append(field.member.map { "a `record`, and `as: \($0.name)`" } ?? "no `record`")
    }
    if field.tier != policy.tier?.description {
      settings.append(field.tier.map { "the key of the tier \($0)" } ?? "no `key_per_tier`")
    }
    if field.library?.settings != policy.library {
      settings.append(
        "`format: \(field.library?.settings.format.name ?? "envelope")` and the options that it had then")
    }
    if let source = policy.source, !isConverted(field, from: source) {
      conflicts.append(
        .blocker(
          .fieldChanged, field.column, .always, "was not converted from what `from` says", remedy: "take `from` out"))
    }
    // More paths may be added, but a value that is sealed must stay within reach.
    if !Set(policy.paths.map(\.text)).isSuperset(of: field.paths ?? []) || (field.paths == nil) != policy.paths.isEmpty
    {
      settings.append(field.paths.map { "`paths: [\($0.joined(separator: ", "))]`" } ?? "no `paths`")
    }
    if let lookup = field.lookup, lookup != policy.lookup {
      settings.append("`lookup: {normalize: [\(lookup.normalize.map(\.rawValue).joined(separator: ", "))]}`")
    }
    conflicts += settings.map {
      .blocker(
        .fieldChanged, field.column, .always, "was encrypted with \($0), and the policy now says otherwise",
        remedy:
          "put the setting back, or first: \(command: .rollback, .migration("\(field.migration)"), .table(table.name.shellWord))"
      )
    }
  }

}
