import StoreAPI
import Wording

extension Tables {
  /// Names the fields in which the policy asks for more than any run has encrypted, and says so as the end of a sentence.
  /// Nil if there are none. With `sparingUndone`, a field that a rollback has decrypted is only warned of.
  func objectionToUnmetPolicy(sparingUndone: Bool) throws -> String? {
    // A policy that does not fit is another database's.
    guard vault.scope.isWhole, let planner = try? planner()
    else { return nil }
    let undone = state.migrations.filter { $0.status == .rolledBack || $0.status == .done }.flatMap(\.fields)
    var names: [String] = []
    for draft in planner.drafts where draft.needsFirstPass && draft.table.isReadable {
      for column in try columnsWithPlaintext(in: draft) {
        reporter.warn(
          Finding(
            .plaintextRemains, draft.record.name, column,
            draft.field(column)?.source == nil
              ? "has plaintext that the policy lists, and no run has encrypted"
              : "has values that no run has converted",
            remedy: "`\(command: .run)` encrypts it"))
        let name = "\(draft.record.name).\(column)"
        if sparingUndone && draft.newFields.contains(column) && undone.contains(name) { continue }
        names.append(name)
      }
    }
    return names.isEmpty ? nil : "the policy has not been run on \(names.joined(separator: ", "))"
  }

  private func columnsWithPlaintext(in draft: TableDraft) throws -> [String] {
    let new = try draft.newFields.compactMap(draft.field).filter { field in
      let tests =
        ["\(SQLText.quote(field.plaintext == .dropped ? field.storedColumn : field.column)) IS NOT NULL"]
        + [field.sealingCondition].compactMap { $0.map(SQLText.enclose) }
      return try store.hasRows(in: draft.table, where: tests.joined(separator: " AND "))
    }
    guard draft.widensScope, draft.conflicts.isEmpty else { return new.map(\.column) }

    let begun = draft.record.listedFields.filter { !draft.newFields.contains($0.column) }
    let layout = try layout(begun, of: draft.record, for: .reading)
    if layout.slots.isEmpty { return new.map(\.column) }
    let tally = try validate(layout, mode: .transient, phase: .compare)
    let widened = zip(layout.slots, tally.fields).filter { $1[.plaintext] > 0 }.map(\.0.field)
    return (new + widened).map(\.column)
  }
}

extension Summary {
  static let unmetPolicyRemedy: Advice = "`\(command: .run)` encrypts what the policy has gained"
}
