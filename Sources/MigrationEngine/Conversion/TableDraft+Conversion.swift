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
    guard changesKey || changesFormat, record.progress.isValidated, !old.isRollingBack, old.paths == nil,
      policy.paths.isEmpty,
      old.twin == nil || old.twin == twin, !changesIndex
    else { return nil }
    var field = old
    field.earlier = [old]
    if changesKey { field.earlier?[0].library?.settings.keyVariables = policy.source?.library?.keyVariables }
    field.migration = migration
    field.isConverted = nil
    field.bind = policy.bind
    field.pad = nil
    field.twin = twin
    field.library = policy.library.map {
      libraryRecord($0, column: field.storedColumn, context: policy.context?.value, in: catalog)
    }
    field.library?.hashesLookup = old.library?.hashesLookup
    return field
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
