import StoreAPI
import Wording

/// What would record one column's values under two names, or two columns' under one.
struct NameCheck {
  let drafts: [TableDraft]
  let catalog: Catalog
  let state: State

  var blockers: [Finding] { drafts.flatMap { lostTwins(of: $0) + unfollowedRenames(of: $0) + sharedContexts(of: $0) } }

  /// To add the twin again would encrypt whatever has taken the plaintext's place, which is often the twin itself.
  private func lostTwins(of draft: TableDraft) -> [Finding] {
    draft.record.listedFields.compactMap { field in
      let hasBegun = state.migrations.contains { $0.id == field.migration } && !draft.newFields.contains(field.column)
      guard let twin = field.twin, hasBegun, draft.table[column: twin] == nil,
        catalog.absence(of: field, in: draft.record) != nil
      else { return nil }
      return Finding(
        .missingObject, draft.record.name, twin, "held the ciphertext of \(field.column), and is gone",
        remedy:
          "if it is now \(field.column) itself, write `\(field.column): {renamed_from: \(twin)}`, with no `into`; "
          + "if it has another name, give that in `into`; if it was dropped: \(command: .rollback, .forgetMissing)")
    }
  }

  /// Something that is new to the policy, while something recorded is gone, is most likely that under another name.
  private func unfollowedRenames(of draft: TableDraft) -> [Finding] {
    guard let column = draft.newFields.first else { return [] }
    let forgetting: Advice = "if that was dropped: \(command: .rollback, .forgetMissing)"
    guard let recorded = state.protectedTable(named: draft.record.name) else {
      return state.tables.filter { !$0.fields.isEmpty && !catalog.names.contains($0.name) }.map {
        Finding(
          .missingObject, draft.record.name, nil,
          "is new to the policy, while \($0.name) is recorded as encrypted and is gone",
          remedy: "if it is the same table, give it `renamed_from: \($0.name)`; \(forgetting)")
      }
    }
    return recorded.fields.filter { catalog.absence(of: $0, in: recorded) != nil }.map {
      Finding(
        .missingObject, recorded.name, column,
        "is new to the policy, while \($0.storedColumn) is recorded as encrypted and is gone",
        remedy: "give the field that it has become `renamed_from: \($0.storedColumn)`; \(forgetting)")
    }
  }

  /// A table that is new too, and names the context itself, shares it on purpose.
  private func shares(_ context: String, unaskedWith other: ProtectedTable) -> Bool {
    let draft = drafts.first { $0.record.id == other.id }
    return other.fields.contains { field in
      let isAsked = draft.map {
        $0.newFields.contains(field.column) && $0.asksForContext(of: field.column, in: catalog)
      }
      return field.context == context && isAsked != true
    }
  }

  /// Fields with one context accept each other's values, and their blind indexes match.
  private func sharedContexts(of draft: TableDraft) -> [Finding] {
    let others = (drafts.map(\.record) + state.tables).filter { $0.id != draft.record.id }
    return draft.newFields.compactMap(draft.field).compactMap { field in
      // A snapshot tells the fields of one table apart by their contexts.
      if draft.newFields.compactMap(draft.field).count(where: { $0.context == field.context }) > 1 {
        return Finding(
          .contextShared, draft.record.name, field.column, "has the same `context` as another new field of its table",
          remedy: "give each a `context` of its own")
      }
      guard !draft.asksForContext(of: field.column, in: catalog),
        let other = others.first(where: { shares(field.context, unaskedWith: $0) })
      else { return nil }
      return Finding(
        .contextShared, draft.record.name, nil, "would share its values' binding and its index keys with \(other.name)",
        remedy: "give it a context of its own, as in `context: \(draft.record.name.qualified)_\(draft.record.id)`")
    }
  }
}
