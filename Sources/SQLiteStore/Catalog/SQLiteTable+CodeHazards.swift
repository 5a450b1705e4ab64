import StoreAPI
import Wording

extension SQLiteTable {
  /// SQLite expands a `*` each time that a view or a trigger is used. One broken view also fails every ALTER TABLE that
  /// renames or drops.
  func wholeRowReaders() throws -> [Hazard] {
    var widened = [name.name]
    var nearby = objects
    while let view = nearby.first(where: { $0.type == "view" && !widened.contains($0.name) && $0.expands(widened) }) {
      widened.append(view.name)
      nearby += try connection.objects(around: view.name)
    }
    let broken = nearby.filter { object in
      guard ["view", "trigger"].contains(object.type), !object.isGuard else { return false }
      let hasColumnList =
        object.type == "view" && object.tokens.prefix { !$0.matches("as") }.contains { $0.matches("(") }
      return object.statements.contains { statement in
        (statement.needsFixedWidth || hasColumnList) && statement.expands(widened)
          || widened.contains(where: statement.insertsEveryColumn)
      }
    }
    return broken.map { "the \($0.type) \($0.name)" }.uniqued().map(Hazard.wholeRowReader)
  }
}

extension SchemaObject {
  fileprivate var statements: [StatementText] { StatementText.all(in: tokens) }

  fileprivate func expands(_ tables: [String]) -> Bool { statements.contains { $0.expands(tables) } }
}
