import StoreAPI
import Wording

/// Widens columns to text or bytea, or gives them their types back, around the objects that rest on them.
struct Retyping {
  private let edits: [SchemaEdit]
  private let table: TableName
  private let defaults: [ColumnDefault]
  private let partitions: [PartitionStorage]
  private let recipes: [Recipe]
  private let hasDefaultTablespace: Bool

  init(_ edits: [SchemaEdit], on table: TableName, _ server: Server) throws {
    self.edits = edits
    self.table = table
    let names = Set(edits.map(\.name))
    defaults = try ColumnDefault.all(of: table, server).filter { names.contains($0.column) }
    let dependents = try Dependent.all(of: table, server).filter { !names.isDisjoint(with: $0.columns) }
    // What has a recipe is gone before the index that it rests on. A CASCADE would take the rest for good.
    let mayCascade = !dependents.contains { $0.kind == .other }
    recipes = try dependents.compactMap { try Recipe(for: $0, mayCascade: mayCascade, server) }
    partitions = try PartitionStorage.all(of: table, server).filter { names.contains($0.column) }
    hasDefaultTablespace = try server.run("SELECT current_setting('default_tablespace') <> ''").isTrue
  }

  /// How each object was printed then, and is now that the change has been made.
  func redefinitions(since earlier: Retyping) -> [SchemaEdit.Redefinition] {
    func pairs(_ texts: (Retyping) -> [(String, String)], isShared: Bool?) -> [SchemaEdit.Redefinition] {
      let now = Dictionary(texts(self)) { first, _ in first }
      return texts(earlier).compactMap { object, before in
        now[object].map { SchemaEdit.Redefinition(object: object, before: before, after: $0, isShared: isShared) }
      }
    }
    let shared = pairs({ $0.recipes.filter(\.followsTypes).map { ($0.name, $0.creation) } }, isShared: true)
    // No default is empty text.
    let own = pairs(
      { $0.defaults.map { ($0.name, $0.expression ?? "") } + $0.partitions.map { ($0.name, $0.settings) } },
      isShared: nil)
    return shared + own.filter { $0.before != $0.after }
  }

  /// With `putsOff`, what needs no lock is left for afterwards. A table that is rewritten gains little by that.
  func change(of bytes: Int, putsOff: Bool) -> SchemaChange {
    let later =
      putsOff && !rewrites && !hasDefaultTablespace
      ? recipes.compactMap { recipe in recipe.inTwoSteps.map { (recipe.name, $0) } } : []
    let steps = Dictionary(later) { first, _ in first }
    let atOnce = recipes.filter { steps[$0.name] == nil }
    let removals =
      recipes.reversed().map(\.removal) + defaults.filter { $0.expression != nil }.map { $0.altering("DROP DEFAULT") }
    let alterations = [edits.compactMap(retyping), edits.filter(\.isUndo).flatMap(options)].filter { !$0.isEmpty }.map {
      "ALTER TABLE \(table.sql) \($0.joined(separator: ", "))"
    }
    let storage = partitions.compactMap { item in
      original(of: item.name, now: item.settings).map { "ALTER TABLE ONLY \(item.table) \($0)" }
    }
    let newDefaults = defaults.compactMap { item in newExpression(of: item).map { item.altering("SET DEFAULT \($0)") } }
    var change = SchemaChange(
      on: table, edits, statements: removals + alterations + storage + newDefaults + creations(splitting: steps),
      lock: lock(making: atOnce))
    change.rewritesTable = rewrites
    change.followUp = later.flatMap(\.1.later)
    if rewrites || atOnce.contains(where: { $0.dependent.kind == .index || $0.isRefreshed }) {
      change.seconds = Double(bytes) / LockClock.rewriteRate
    } else if atOnce.contains(where: { $0.dependent.kind == .foreignKey }) {
      change.seconds = Double(bytes) / LockClock.scanRate
    }
    return change
  }

  private func creations(splitting steps: [String: Recipe.Steps]) -> [String] {
    let statements = recipes.flatMap {
      steps[$0.name]?.now ?? [original(of: $0.name, now: $0.creation) ?? $0.creation] + $0.trimmings
    }
    .map(\.stableWhenReparsed)
    guard hasDefaultTablespace, !statements.isEmpty else { return statements }
    // An object that names no tablespace is in the database's, not in the role's.
    return ["SET LOCAL default_tablespace = ''"] + statements + ["SET LOCAL default_tablespace TO DEFAULT"]
  }

  private var rewrites: Bool {
    edits.contains { $0.isUndo || $0.isBinary == true || $0.type?.needsRewriteToWiden == true }
  }

  private func lock(making recipes: [Recipe]) -> String {
    let keys = recipes.filter { $0.dependent.kind == .foreignKey }
    let work = [
      (rewrites, "the table is rewritten"),
      (!rewrites && recipes.contains { $0.dependent.kind == .index }, "its indexes are rebuilt"),
      (recipes.contains(where: \.isRefreshed), "its views are refreshed"),
      (keys.contains { !$0.creation.hasSuffix(" NOT VALID") }, "the foreign keys to it are checked"),
    ].filter(\.0).map(\.1)
    let referrers = keys.compactMap(\.dependent.relation).uniqued()
    return "ACCESS EXCLUSIVE, " + (referrers.isEmpty ? "" : "on it and on \(referrers.joined(separator: ", ")), ")
      + (work.isEmpty ? "for an instant" : "while \(work.joined(separator: " and "))")
  }

  private func retyping(_ edit: SchemaEdit) -> String? {
    guard let type = edit.type else { return nil }
    let name = SQLText.quote(edit.name)
    // The cast is to the type with no size. The column's own size then refuses a long value, which a cast would cut.
    if edit.isUndo {
      let input = type.input(from: edit.text(in: name))
      return "ALTER COLUMN \(name) TYPE \(type.sql)\(type.collate) USING \(input)::\(type.base)"
    }
    // A cast to text is not always what the type prints: it trims char(n), and adds a mask to inet.
    let printed = "CASE WHEN num_nulls(\(name)) = 0 THEN concat(\(type.encoding.money?.number(of: name) ?? name)) END"
    if edit.isBinary == true { return "ALTER COLUMN \(name) TYPE bytea USING \(edit.widened(printed))" }
    let conversion = type.needsRewriteToWiden ? " USING \(printed)" : ""
    return "ALTER COLUMN \(name) TYPE text\(type.isText ? type.collate : "")\(conversion)"
  }

  /// A change of type resets these two.
  private func options(of edit: SchemaEdit) -> [String] {
    PartitionStorage.actions(for: edit.name, storage: edit.type?.storage, compression: edit.type?.compression)
  }

  private func newExpression(of item: ColumnDefault) -> String? {
    guard let edit = edits.first(where: { $0.name == item.column }), let base = edit.type?.base,
      let current = item.expression ?? item.domainExpression
    else { return nil }
    // A default is worked out in the application's session, where money becomes the right number by a plain cast.
    let cast = edit.type?.encoding.money == nil ? "" : "::numeric"
    guard edit.isUndo else { return edit.widened("((\(current))::\(base))\(cast)::text") }
    guard let recorded = original(of: item.name, now: current) else {
      return "(\(edit.text(in: current)))\(cast)::\(base)"
    }
    return recorded.isEmpty ? nil : recorded
  }

  /// What an object was before the widening, if nobody has changed it since.
  private func original(of object: String, now current: String) -> String? {
    // Backwards, through each widening that is being undone.
    let records = edits.filter(\.isUndo).flatMap { $0.redefinitions ?? [] }.filter { $0.object == object }.uniqued()
    return records.reduce(nil) { found, record in record.after == found ?? current ? record.before : found }
  }
}

extension ColumnType {
  /// These two are stored as text is.
  var needsRewriteToWiden: Bool { base != "text" && base != "character varying" }

  fileprivate var collate: String { collation.map { " COLLATE \($0)" } ?? "" }
}

extension SchemaEdit {
  /// Text as the widened column holds it.
  fileprivate func widened(_ text: String) -> String { isBinary == true ? "convert_to(\(text), 'UTF8')" : text }

  /// The text in a value of the widened column.
  func text(in value: String) -> String { isBinary == true ? "convert_from(\(value), 'UTF8')" : value }
}
