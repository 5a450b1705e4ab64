import FieldCrypto
import LibraryFormats
import StoreAPI
import Wording

/// Searches the whole database for ciphertext under keys that are about to be given up. The records know only of the
/// columns that a policy has listed, and not of a detached partition, a copy of a table or a history.
struct Census {
  /// The keys whose ciphertext counts.
  struct Keys {
    var ids: [KeyID] = []
    /// Those that are at hand, to try on values that name no key.
    var held: [EncryptionKey] = []
    /// Whether a key that is not among `ids` counts too.
    var includes: (KeyID) throws -> Bool = { _ in false }
    /// Whether any envelope counts, as where nothing tells which keys are the database's.
    var areUnknown = false
  }

  struct Result {
    var found: [Finding] = []
    /// The tables that could not be searched.
    var unread: [Finding] = []
  }

  private let tables: Tables
  private let keys: Keys
  private let trial: KeyTrial?
  /// Of the other formats that are under the main key.
  private let traces: [KeyTrace]

  init(of keys: Keys, in tables: Tables) throws {
    var keys = keys
    let tiers = try keys.held.flatMap { key in try KeyTier.all.map { try $0.key(under: key) } }
    keys.held += tiers
    keys.ids += tiers.map(\.id)
    self.tables = tables
    self.keys = keys
    trial = try KeyTrial(of: keys.held)
    traces = keys.held.isEmpty ? [] : try FormatRegistry.all.compactMap { try $0.trace(of: keys.held) }
  }

  /// In the columns of `lookalikes`, some values only look like ciphertext, so that to name a key is not enough.
  func take(lookalikes: [TableName: Set<String>] = [:]) throws -> Result {
    var result = Result()
    var unread: [TableName] = []
    let protected = tables.state.tables.map(\.name)
    for table in try tables.store.storedTables(sparingViewsOf: protected)
    where table.root != tables.state.ownerKeys?.name {
      var columns = table.columns.filter { $0.kind == .text || $0.kind == .bytes }
      let doubtful = lookalikes[table.root] ?? []
      if columns.isEmpty { continue }
      guard table.isReadable else {
        unread.append(table.root)
        continue
      }
      // A search ends at the first value, so a table that is full of them is not read through.
      while !columns.isEmpty, let position = try firstHolder(among: columns, of: table, doubting: doubtful) {
        result.found.append(Self.finding(in: table.root, column: columns.remove(at: position).name))
      }
    }
    result.found = result.found.uniqued()
    if !unread.isEmpty { result.unread = [.unsearched(unread.uniqued(), for: "ciphertext")] }
    return result
  }

  private func firstHolder(among columns: [StoredTable.Column], of table: StoredTable, doubting doubtful: Set<String>)
    throws -> Int?
  {
    try tables.reporter.checkSignal()
    let listed = tables.state.protectedTable(named: table.root)?.fields.map(\.storedColumn) ?? []
    let named = keys.ids.map(\.description)
    let search = Search(
      in: table,
      columns: columns.map { column in
        // A walk has just opened every value of a listed column, so only what names one of the keys is of interest.
        let sieve =
          listed.contains(column.name)
          ? Search.Sieve(holding: named)
          : Search.Sieve(
            holding: [EnvelopeFormat.marker] + named + traces.flatMap(\.needles) + (trial == nil ? [] : [#"\x"#]),
            passesBlobs: trial != nil)
        return Search.Column(name: column.name, isBytes: column.kind == .bytes, sieve: sieve)
      })
    var holder: Int?
    try tables.search(search) { position, value in
      if try counts(value, isDoubtful: doubtful.contains(columns[position].name)) { holder = position }
      return holder == nil
    }
    return holder
  }

  private func counts(_ value: Value, isDoubtful: Bool) throws -> Bool {
    let ids = EnvelopeTraces.keyIDs(in: value.bytes)
    if !isDoubtful {
      if keys.areUnknown && EnvelopeTraces.hasMembers(value.bytes) { return true }
      if ids.contains(where: keys.ids.contains) { return true }
    }
    return try ids.contains(where: keys.includes) || trial?.opens(value) == true
      || traces.contains { try $0.matches(value) }
      || Self.blobs(speltIn: value).contains { try counts($0, isDoubtful: isDoubtful) }
  }

  /// Postgres spells bytes in hex when it turns a row into JSON or text, as an audit trigger does.
  private static func blobs(speltIn value: Value) -> [Value] {
    guard value.type != .blob else { return [] }
    return value.bytes.split(separator: UInt8(ascii: "\\")).filter { $0.first == UInt8(ascii: "x") }.compactMap {
      part in
      Hex.decode(part.dropFirst().prefix { Hex.value(of: $0) != nil }).map { Value(.blob, $0[...]) }
    }
  }

  private static func finding(in table: TableName, column: String) -> Finding {
    Finding(
      .unlistedCiphertext, table, column, "holds ciphertext that is not recorded there",
      remedy:
        "if it holds whole values, list it in the policy with the `context` of the table that they came from, and `\(command: .run)`; "
        + "if they lie inside other text, have the application decrypt them there; or delete them")
  }
}

extension Census.Result {
  /// What keeps the keys from being given up, as the end of a sentence; nil if nothing does.
  func objection(needsEveryTable: Bool = true) -> String? {
    let places = found.map { "\($0.table ?? "").\($0.column ?? "")" }
    if !places.isEmpty { return "ciphertext is left in \(places.joined(separator: ", "))" }
    return needsEveryTable ? unread.first?.message : nil
  }

  static let remedy: Advice = "see the warnings, then repeat the command; \(option: .ignoreUnlisted) goes on regardless"
}

extension Finding {
  package static func unsearched(_ tables: [TableName], for sought: String) -> Finding {
    Finding(
      .unexaminedTable, "\(tables.map(\.description).listing(atMost: 5)) could not be searched for \(sought)",
      remedy:
        "connect as a role that may read every row of every table, such as one with pg_read_all_data and BYPASSRLS")
  }
}
