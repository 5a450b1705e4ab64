import MigrationPolicy
import Wording

/// Builds the tree of one YAML document from the parser's events, within fixed limits.
struct YAMLComposer {
  static let maximumDepth = 64
  /// Of the document with every alias written out, counting a byte for each node and each byte of text.
  static let maximumExpandedMegabytes = 4

  private struct Anchored {
    var node: YAMLNode
    var size: Int
    var height: Int
  }

  private static let standardTags = ["str", "seq", "map"].map { "tag:yaml.org,2002:" + $0 }

  private let parser: YAMLParser
  private var anchors: [String: Anchored] = [:]
  private var expandedSize = 0
  /// The deepest level reached inside the node that is being built.
  private var deepest = 0

  /// Nil if there is nothing but comments and blank lines.
  static func document(from parser: YAMLParser) throws(PolicyError) -> YAMLNode? {
    var composer = YAMLComposer(parser: parser)
    var root: YAMLNode?
    while true {
      let event = try parser.next()
      if case .streamEnd = event.kind { return root }
      // A stray `---` opens an empty document, which says nothing and so does no harm.
      guard case .documentStart = event.kind, let node = try composer.nextNode(depth: 0), !node.isNull else { continue }
      guard root == nil else {
        throw PolicyError(
          "a second YAML document starts here", hint: "a policy is one document: remove the `---` and join the two",
          at: event.location)
      }
      root = node
    }
  }

  /// Nil at the end of the enclosing list or mapping. `depth` is how many of those enclose the node.
  private mutating func nextNode(depth: Int) throws(PolicyError) -> YAMLNode? {
    let event = try parser.next()
    let location = event.location
    // YAML would take the first word of `!archived AND x` for a tag, and leave another condition behind.
    if let tag = event.tag, !Self.standardTags.contains(tag) {
      throw PolicyError("a policy has no YAML tags", hint: "put quotes around text that starts with `!`", at: location)
    }
    let sizeBefore = expandedSize
    let deepestBefore = deepest
    deepest = depth
    defer { deepest = max(deepest, deepestBefore) }

    let content: YAMLNode.Content
    switch event.kind {
    case .scalar(let text, let isPlain):
      try count(size: 1 + text.utf8.count, depth: depth, at: location)
      content = .scalar(text, isPlain: isPlain)
    case .listStart:
      try count(size: 1, depth: depth + 1, at: location)
      var items: [YAMLNode] = []
      while let item = try nextNode(depth: depth + 1) { items.append(item) }
      content = .list(items)
    case .mappingStart:
      try count(size: 1, depth: depth + 1, at: location)
      content = .mapping(try entries(depth: depth + 1))
    case .alias(let name):
      guard let anchored = anchors[name] else {
        throw PolicyError(
          "no anchor named \(name.quotedForMessage) ends before this alias",
          hint: anchors.isEmpty
            ? "mark an earlier value with `&name`, or put quotes around text that starts with `*`"
            : Spelling.hint(for: name, among: anchors.keys.sorted()), at: location)
      }
      try count(size: anchored.size, depth: depth + anchored.height, at: location)
      content = anchored.node.content
    case .documentStart, .end, .streamEnd:
      return nil
    }
    let node = YAMLNode(content: content, location: location)
    if let anchor = event.anchor {
      anchors[anchor] = Anchored(node: node, size: expandedSize - sizeBefore, height: deepest - depth)
    }
    return node
  }

  private mutating func entries(depth: Int) throws(PolicyError) -> [YAMLNode.Entry] {
    var entries: [YAMLNode.Entry] = []
    var lines: [String: Int] = [:]
    var merged: [YAMLNode.Entry] = []
    while let keyNode = try nextNode(depth: depth) {
      guard let key = keyNode.text else {
        throw PolicyError(
          "a key must be a name, but this is \(keyNode.shape)",
          hint: "put quotes around a name that starts with [ or {", at: keyNode.location)
      }
      try keyNode.refuseLookalikes()
      if let line = lines.updateValue(keyNode.location.line, forKey: key) {
        throw PolicyError(
          "\(key.quotedForMessage) is repeated; it first appears on line \(line)",
          hint: key == "<<" ? "merge several at once: `<<: [*first, *second]`" : "join the two, or remove one",
          at: keyNode.location)
      }
      guard var value = try nextNode(depth: depth) else { break }
      // libyaml places a missing value after its key, or on a later line.
      if value.plainText == "" { value.location = keyNode.location }
      if keyNode.plainText == "<<" {
        merged = try Self.entries(toMerge: value)
      } else {
        entries.append(YAMLNode.Entry(key: key, location: keyNode.location, value: value))
      }
    }
    // The mapping's own keys win over merged ones, and an earlier source over a later one.
    return merged.filter { lines.updateValue($0.location.line, forKey: $0.key) == nil } + entries
  }

  private static func entries(toMerge node: YAMLNode) throws(PolicyError) -> [YAMLNode.Entry] {
    let sources = if case .list(let items) = node.content { items } else { [node] }
    var merged: [YAMLNode.Entry] = []
    for source in sources {
      guard case .mapping(let entries) = source.content else {
        throw PolicyError(
          "`<<` merges mappings, but this is \(source.shape)",
          hint: "write `<<: *name`, where `&name` marks a mapping", at: source.location)
      }
      merged += entries
    }
    return merged
  }

  private mutating func count(size: Int, depth: Int, at location: SourceLocation) throws(PolicyError) {
    expandedSize += size
    deepest = max(deepest, depth)
    guard depth <= Self.maximumDepth else {
      throw PolicyError(
        "the policy is nested more than \(Self.maximumDepth) levels deep",
        hint: "look for brackets that are never closed", at: location)
    }
    guard expandedSize <= Self.maximumExpandedMegabytes << 20 else {
      throw PolicyError(
        "aliases expand the policy past \(Self.maximumExpandedMegabytes) MB",
        hint: "look for aliases of values that are themselves made of aliases", at: location)
    }
  }
}
