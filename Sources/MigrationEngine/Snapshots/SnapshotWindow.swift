import FieldCrypto
import StoreAPI
import Wording

/// A stretch of a snapshot, held in memory beside the same stretch of the table.
///
/// Only the database can order keys, so the two are joined by range: a window's rows are the table's rows between
/// the window's first and last key.
struct SnapshotWindow {
  struct Row {
    /// The original values, in the order of the layout's fields.
    var values: [Value?]
    /// In the order of `markedColumns`.
    var marks: [CellMark?]
  }

  /// A column that the snapshot has marks of, and that the table still has in the clear.
  struct MarkedColumn {
    var name: String
    /// Its cell in a batch, and its place in a row of the snapshot.
    var cell: Int
    var position: Int
  }

  private struct Join {
    var layout: TableLayout
    /// The fields' places in a row of the snapshot.
    var positions: [Int]
    var markedColumns: [MarkedColumn] = []
  }

  private static let rowLimit = 2000

  private(set) var rows: [RowKey: Row] = [:]
  /// Only a repair has any.
  private(set) var markedColumns: [MarkedColumn] = []
  private var range = KeyRange()
  private var bytes = 0

  /// Walks each table that `reader` holds rows of, for those of its `fields` that belong to the snapshot.
  /// Returns a tally for each table's id.
  static func walk(
    _ reader: SnapshotReader, of migration: Migration, in tables: Tables, phase: Phase,
    for purpose: TableLayout.Purpose = .reading, fields: (ProtectedTable) -> [ProtectedField],
    transform: @escaping (TableLayout, any Keyring, SnapshotWindow) throws -> any RowTransform
  ) throws -> [Int: Tally] {
    var tallies: [Int: Tally] = [:]
    var join: Join?
    var window = SnapshotWindow()
    func flush() throws {
      guard let layout = join?.layout, !window.rows.isEmpty else { return }
      window.markedColumns = join?.markedColumns ?? []
      let full = window
      let tally = try tables.walk(layout, in: phase, mode: .transient, over: full.range, isSilent: true) {
        try transform(layout, $0, full)
      }
      tallies[layout.table.id, default: Tally(fields: layout.slots.count)].add(tally)
      window = SnapshotWindow(range: KeyRange(after: full.range.through))
    }
    while let item = try reader.next() {
      switch item {
      case .section(let section):
        try flush()
        window = SnapshotWindow()
        join = try Self.join(
          section, of: migration, in: tables, repairs: phase == .repair, for: purpose, fields: fields)
      case .row(let key, let values):
        guard let join else { continue }
        window.rows[key] = Row(
          values: join.positions.map { values[$0] },
          marks: join.markedColumns.map { values[$0.position].map(CellMark.init(stored:)) })
        window.range.through = key
        window.bytes += values.reduce(0) { $0 + ($1?.bytes.count ?? 0) }
        if window.rows.count >= rowLimit || window.bytes >= Page.byteLimit { try flush() }
      }
    }
    try flush()
    return tallies
  }

  private static func join(
    _ section: SnapshotFormat.Section, of migration: Migration, in tables: Tables, repairs: Bool,
    for purpose: TableLayout.Purpose, fields: (ProtectedTable) -> [ProtectedField]
  ) throws -> Join? {
    guard let table = tables.state.tables.first(where: { $0.id == section.id }),
      let catalog = tables.catalog.tables[table.name]
    else { return nil }
    let fields = fields(table).filter { $0.migration == migration.id && section.fields.contains($0.context) }
    guard let first = fields.first else { return nil }
    let key = catalog.key(on: section.key) ?? catalog.key(on: first.rowKey)
    let hasMoved = key.map { $0.isMoving || !table.rewrittenColumns.isDisjoint(with: $0.names) } ?? false
    if hasMoved && !repairs { return nil }
    guard let key, key.columns.count == section.key.count, !hasMoved, !(repairs && key.isImplicit) else {
      tables.reporter.warn(
        Finding(
          .snapshotUnusable, table.name, nil, "has no lasting key by which to match its rows with the snapshot's",
          remedy: "put damaged values right by hand, or from a backup"))
      return nil
    }
    let layout = try TableLayout(fields, of: table, in: catalog, for: purpose, key: key)
    var join = Join(
      layout: layout, positions: layout.slots.compactMap { section.fields.firstIndex(of: $0.field.context) })
    for (offset, name) in (section.marks ?? []).enumerated() where repairs {
      guard catalog[column: name] != nil, !table.rewrittenColumns.contains(name) else { continue }
      let cell = join.layout.include([name])[0]
      join.markedColumns.append(MarkedColumn(name: name, cell: cell, position: section.fields.count + offset))
    }
    return join
  }
}
