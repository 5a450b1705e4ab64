import StoreAPI
import Wording

extension State {
  /// Records applied edits. Every edit that has re-created a shared object then knows it as it was before the first of
  /// them and as it is now, so that they can be undone in any order.
  mutating func record(_ done: [SchemaEdit], on table: ProtectedTable) {
    var done = done
    for step in done.flatMap({ $0.redefinitions ?? [] }).uniqued() where step.isShared == true {
      let history = history(endingIn: step)
      var whole = step
      whole.before = history.last?.before ?? step.before
      for index in tables.indices { tables[index].edits.replace(history, with: whole) }
      done.replace([step], with: whole)
    }
    update(table: table.id) { $0.record(done) }
  }

  /// The records that lead up to `step`, latest first. They end where someone else changed the object.
  private func history(endingIn step: SchemaEdit.Redefinition) -> [SchemaEdit.Redefinition] {
    var records = tables.flatMap(\.edits).flatMap { $0.redefinitions ?? [] }.filter { $0.object == step.object }
      .uniqued()
    var history: [SchemaEdit.Redefinition] = []
    while let index = records.lastIndex(where: { $0.after == (history.last ?? step).before }) {
      history.append(records.remove(at: index))
    }
    return history
  }
}

extension [SchemaEdit] {
  fileprivate mutating func replace(_ old: [SchemaEdit.Redefinition], with new: SchemaEdit.Redefinition) {
    for index in indices { self[index].redefinitions = self[index].redefinitions?.map { old.contains($0) ? new : $0 } }
  }
}
