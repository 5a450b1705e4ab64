import StoreAPI
import Wording

/// Changes of schema, as a script that a database's shell or an application's migration can run.
struct SchemaScript: Encodable {
  let changes: [SchemaChange]

  var text: String {
    guard !changes.isEmpty else { return "-- The schema is ready.\n" }
    let statements = changes.map { change in
      "-- lock: \(change.lock.printable)\n"
        + change.statements.map { $0.hasSuffix(";") ? $0 + "\n" : $0 + ";\n" }.joined()
    }
    return (["-- What `migrator prepare` would do. Run it in one transaction.\n"] + statements).joined(separator: "\n")
  }
}
