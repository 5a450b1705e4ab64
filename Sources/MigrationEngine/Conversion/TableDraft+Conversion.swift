import LibraryFormats
import MigrationPolicy
import StoreAPI

extension TableDraft {
  /// What `from` says of a new field.
  func foreignSource(_ source: FieldPolicy.Source, of field: ProtectedField, in catalog: Catalog) -> ProtectedField {
    var old = ProtectedField(
      column: field.column, context: source.context ?? field.context, migration: ProtectedField.foreignMigration,
      bind: source.bind,
      rowKey: [], originalType: field.originalType)
    old.library = source.library.map { libraryRecord($0, column: field.column, context: source.context, in: catalog) }
    old.keyVariable = source.keyVariable
    if let twin = field.twin, twin == usualTwin(of: old) {
      old.twin = twin
      old.library = source.library.map { libraryRecord($0, column: twin, context: source.context, in: catalog) }
    }
    return old
  }

  /// The field that takes the place of a recorded one whose format or key the policy changes. Nil if it changes neither,
  /// or in a way that only a rollback can follow.
  func conversion(of old: ProtectedField, to policy: FieldPolicy, twin: String?, migration: Int, in catalog: Catalog)
    -> ProtectedField?
  {
    let changesKey =
      policy.source.map { $0.describes(old) && $0.library?.keyVariables != nil && !isConverted(old, from: $0) } ?? false
    let reach = old.library.flatMap { recorded in policy.library.map(recorded.settings.reach) }
    let changesFormat = (old.library == nil) != (policy.library == nil) || reach == .container
    let changesIndex =
      old.lookup != nil && (old.library?.hashesLookup == true || policy.library?.format.sharesLookup == true)
      && old.formatName != policy.library?.format.name
    guard changesKey || changesFormat || old.tier != policy.tier?.description, old.member == nil, policy.member == nil,
      record.progress.isValidated, !old.isRollingBack, old.paths == nil,
      policy.paths.isEmpty,
      old.twin == nil || old.twin == twin, !changesIndex, !(old.hasSourceBeside && old.plaintext == .kept)
    else { return nil }
    var field = old
    field.earlier = [old]
    if changesKey { field.earlier?[0].library?.settings.keyVariables = policy.source?.library?.keyVariables }
    field.migration = migration
    field.isConverted = nil
    field.bind = policy.bind
    field.pad = policy.library == nil ? old.pad : nil
    field.tier = policy.tier?.description
    field.twin = twin
    field.library = policy.library.map {
      libraryRecord($0, column: field.storedColumn, context: policy.context?.value, in: catalog)
    }
    field.library?.hashesLookup = old.library?.hashesLookup
    return field
  }

  /// The column beside a field in which its library keeps the ciphertext, if the table has it.
  private func usualTwin(of source: ProtectedField) -> String? {
    source.library?.settings.format.twinSuffix.flatMap { table[column: source.column + $0]?.name }
  }

  func conversionHazards(of field: ProtectedField) -> [Hazard] {
    guard newFields.contains(field.column), let source = field.source, source.isForeign, source.twin == nil,
      let twin = usualTwin(of: source)
    else { return [] }
    return [
      .blocker(
        .formatMismatch, field.column, .always, "has its \(source.formatName) values in \(twin), where they would stay",
        remedy: "give it `into: \(twin)`, or list \(twin) as the field")
    ]
  }

  /// Whether a conversion that `from` asks for has been begun.
  func isConverted(_ field: ProtectedField, from source: FieldPolicy.Source) -> Bool {
    field.lineage.dropFirst().contains {
      source.describes($0) && $0.library?.settings.keyVariables == source.library?.keyVariables
    }
  }
}

extension FieldPolicy.Source {
  func describes(_ field: ProtectedField) -> Bool { library?.format.name == field.library?.settings.format.name }
}

extension FormatDescriptor {
  var sharesLookup: Bool { if case .shared = lookup { true } else { false } }
}
