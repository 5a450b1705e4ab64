import FieldCrypto
import StoreAPI

// How a table that is too large to read under a lock is shown to hold no value of some kind: triggers keep new ones out
// while its rows are read with no lock. A NOT VALID constraint would do the same, but logs each row that it refuses.
extension Tables {
  func behind<Result>(_ fences: [SchemaEdit.Fence], on id: Int, _ body: () throws -> Result) throws -> Result {
    guard let record = state[table: id], !fences.isEmpty else { return try body() }
    let installed = record.edits.first { $0.kind == .guard }
    var shape = installed?.trigger ?? SchemaEdit.Guard()
    shape.fences = fences
    let edit = SchemaEdit(kind: .guard, name: record.guardName, trigger: shape)
    try apply([edit.inverse, edit], to: record)
    do {
      let result = try body()
      try removeFences(from: id)
      return result
    } catch {
      try? removeFences(from: id)
      throw error
    }
  }

  private func removeFences(from id: Int) throws {
    guard let record = state[table: id], record.edits.contains(where: { $0.trigger?.fences != nil }) else { return }
    try apply(record.guardEdits(in: refresh(record.name), for: .unvalidatedRows), to: record)
  }
}

extension ProtectedField {
  /// What keeps its ciphertext out at the end of a rollback. Nil if no test tells that from what the rollback writes.
  var fence: SchemaEdit.Fence? {
    if twin != nil && source?.twin == nil { return SchemaEdit.Fence(storedColumn, against: .anyButEmpty) }
    guard source?.formatName != formatName else { return nil }
    guard library == nil else {
      return prefix.map { SchemaEdit.Fence(storedColumn, against: .text(start: $0, inside: "")) }
    }
    return SchemaEdit.Fence(storedColumn, against: .text(start: "", inside: EnvelopeFormat.marker))
  }
}
