/// Seals chosen values inside a JSON document, and leaves every other byte alone. `docs/formats.md` is its
/// specification.
package final class DocumentFormat: ValueFormat {
  /// Thrown by `seal` for a value that `open` calls malformed.
  package struct MalformedError: Error, CustomStringConvertible {
    package var description: String { "the value is not JSON, or is nested past \(JSONDocument.depthLimit) levels" }
  }

  private struct Survey {
    /// The selected values that are plaintext, in order. None is inside another.
    var plaintext: [(node: Int, path: Int)] = []
    /// The authentic envelopes, in order, each with the JSON text that it stands for.
    var opened: [(node: Int, text: [UInt8])] = []
    var misplaced: Set<Int> = []
    var hasForeign = false
    var hasDamaged = false
    var absence: KeyAbsence?
  }

  private let envelopes: DocumentEnvelopes

  /// Where two paths select one value, the first wins.
  package init(
    paths: [JSONPath], context: String?, bindsRow: Bool, padding: Padding? = nil, keyring: any Keyring,
    nonces: NonceDraw = .singly
  ) throws {
    envelopes = try DocumentEnvelopes(
      paths: paths, context: context, bindsRow: bindsRow, padding: padding, keyring: keyring, nonces: nonces)
  }

  package func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    guard let document = JSONDocument(stored.bytes, allowsByteOrderMark: true) else { return .malformed }
    let survey = try survey(document, in: row)
    if let absence = survey.absence {
      return survey.plaintext.isEmpty ? .unavailable(absence) : .partlyUnavailable(absence)
    }
    if survey.hasDamaged && (survey.opened.isEmpty || !survey.misplaced.isEmpty) { return .damaged }
    if survey.opened.isEmpty {
      if survey.hasForeign { return .foreign }
      return survey.plaintext.isEmpty ? .nothingToSeal : .plaintext
    }
    document.append(document.text.indices, replacing: survey.opened, to: &plaintext)
    if !survey.misplaced.isEmpty { return .misplaced(stored.type) }
    if survey.hasDamaged || survey.hasForeign { return .partlyReadable(stored.type, isDamaged: survey.hasDamaged) }
    return survey.plaintext.isEmpty ? .sealed(stored.type) : .partlySealed(stored.type)
  }

  /// Seals the selected values that are not authentic, so a document that is partly sealed may be given as it is stored.
  package func seal(_ plaintext: Value, in row: RowContext, into stored: inout [UInt8]) throws -> ValueType {
    guard let document = JSONDocument(plaintext.bytes, allowsByteOrderMark: true) else { throw MalformedError() }
    let survey = try survey(document, in: row, assumesPlaintext: true)
    var opened = survey.opened.filter { !survey.misplaced.contains($0.node) }[...]
    let sealed = try survey.plaintext.map { node, path in
      // An envelope that was moved into this value is opened first: under a second one, no rollback would find it.
      opened = opened.drop { $0.node < node }
      let inside = Array(opened.prefix { $0.node < document.nodes[node].end })
      var value: [UInt8] = []
      document.append(document.nodes[node].range, replacing: inside, to: &value)
      return (node: node, text: try envelopes.seal(value[...], string: document.string(at: node), path: path, in: row))
    }
    document.append(document.text.indices, replacing: sealed, to: &stored)
    return plaintext.type
  }

  package func reseal(_ stored: Value, in row: RowContext, into resealed: inout [UInt8]) throws -> ValueType? {
    try replaceEnvelopes(in: stored, into: &resealed) { try envelopes.reseal($0, in: row) }
  }

  package func lacksPadding(_ stored: Value) -> Bool {
    guard let document = JSONDocument(stored.bytes, allowsByteOrderMark: true) else { return false }
    return document.nodes.indices.contains { document.escapedString(at: $0).map(envelopes.lacksPadding) == true }
  }

  package func pad(_ stored: Value, in row: RowContext, into padded: inout [UInt8]) throws -> ValueType? {
    try replaceEnvelopes(in: stored, into: &padded) { try envelopes.pad($0, in: row) }
  }

  /// Nil if `replacement` has nothing for any string.
  private func replaceEnvelopes(
    in stored: Value, into result: inout [UInt8], with replacement: (ArraySlice<UInt8>) throws -> [UInt8]?
  ) rethrows -> ValueType? {
    guard let document = JSONDocument(stored.bytes, allowsByteOrderMark: true) else { return nil }
    let replaced = try document.nodes.indices.compactMap { node in
      try document.escapedString(at: node).flatMap(replacement).map { (node: node, text: $0) }
    }
    guard !replaced.isEmpty else { return nil }
    document.append(document.text.indices, replacing: replaced, to: &result)
    return stored.type
  }

  private func survey(_ document: JSONDocument, in row: RowContext, assumesPlaintext: Bool = false) throws -> Survey {
    var selectors = [Int?](repeating: nil, count: document.nodes.count)
    for (index, path) in envelopes.paths.enumerated() {
      for node in path.nodes(in: document) where selectors[node] == nil { selectors[node] = index }
    }

    var survey = Survey()
    var endOfPlaintext = 0
    for node in document.nodes.indices where document.nodes[node].kind != .null {
      let path = node < endOfPlaintext ? nil : selectors[node]
      switch try examine(node, of: document, selectedBy: path, in: row) {
      case .foreign where assumesPlaintext, .damaged where assumesPlaintext, .plaintext, nil:
        guard let path else { continue }
        survey.plaintext.append((node, path))
        endOfPlaintext = document.nodes[node].end
      case .sealed(let text):
        survey.opened.append((node, text))
      case .misplaced(let text):
        survey.opened.append((node, text))
        survey.misplaced.insert(node)
      case .foreign:
        survey.hasForeign = true
      case .damaged:
        survey.hasDamaged = true
      case .unavailable(let absence):
        survey.absence = absence
      }
    }
    return survey
  }

  private func examine(
    _ node: Int, of document: JSONDocument, selectedBy path: Int?, in row: RowContext
  ) throws -> DocumentEnvelopes.Finding? {
    guard let string = document.escapedString(at: node) else { return nil }
    guard let path else { return try envelopes.openUnselected(string, in: row) }
    return try envelopes.open(string, selectedBy: path, in: row)
  }
}

extension JSONDocument {
  /// An envelope has quotes, so a string that holds one has escapes.
  fileprivate func escapedString(at node: Int) -> ArraySlice<UInt8>? { nodes[node].hasEscapes ? string(at: node) : nil }
}
