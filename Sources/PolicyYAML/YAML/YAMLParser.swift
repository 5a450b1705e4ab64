import CYAML
import MigrationPolicy

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// libyaml's event parser. It owns every C pointer of this module.
final class YAMLParser {
  struct Event {
    enum Kind {
      case documentStart
      case scalar(String, isPlain: Bool)
      case alias(String)
      case listStart
      case mappingStart
      /// The end of a list, a mapping or a document.
      case end
      case streamEnd
    }

    var kind: Kind
    var location: SourceLocation
    var anchor: String?
    var tag: String?
  }

  private let file: String
  // libyaml keeps both addresses between calls, so neither may move.
  private let parser = UnsafeMutablePointer<yaml_parser_t>.allocate(capacity: 1)
  private let input: UnsafeMutablePointer<UInt8>
  private let inputCount: Int

  init(_ bytes: [UInt8], file: String) throws(PolicyError) {
    self.file = file
    inputCount = bytes.count
    input = .allocate(capacity: bytes.count + 1)
    input.initialize(from: bytes, count: bytes.count)
    guard yaml_parser_initialize(parser) == 1 else { throw PolicyError("there is no memory left to read \(file)") }
    yaml_parser_set_input_string(parser, input, inputCount)
  }

  deinit {
    yaml_parser_delete(parser)
    parser.deallocate()
    input.deallocate()
  }

  func next() throws(PolicyError) -> Event {
    var event = yaml_event_t()
    guard yaml_parser_parse(parser, &event) == 1 else { throw fault() }
    defer { yaml_event_delete(&event) }
    let place = location(of: event.start_mark)
    switch event.type {
    case YAML_STREAM_START_EVENT:
      return try next()
    case YAML_DOCUMENT_START_EVENT:
      return Event(kind: .documentStart, location: place)
    case YAML_SCALAR_EVENT:
      let scalar = event.data.scalar
      let text = String(decoding: UnsafeBufferPointer(start: scalar.value, count: scalar.length), as: UTF8.self)
      let kind = Event.Kind.scalar(text, isPlain: scalar.style == YAML_PLAIN_SCALAR_STYLE && scalar.tag == nil)
      return Event(kind: kind, location: place, anchor: string(scalar.anchor), tag: string(scalar.tag))
    case YAML_ALIAS_EVENT:
      return Event(kind: .alias(string(event.data.alias.anchor) ?? ""), location: place)
    case YAML_SEQUENCE_START_EVENT:
      let start = event.data.sequence_start
      return Event(kind: .listStart, location: place, anchor: string(start.anchor), tag: string(start.tag))
    case YAML_MAPPING_START_EVENT:
      let start = event.data.mapping_start
      return Event(kind: .mappingStart, location: place, anchor: string(start.anchor), tag: string(start.tag))
    case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT, YAML_DOCUMENT_END_EVENT:
      return Event(kind: .end, location: place)
    default:
      return Event(kind: .streamEnd, location: place)
    }
  }

  private func fault() -> PolicyError {
    let state = parser.pointee
    let problem = state.problem.map { String(cString: $0) } ?? "out of memory"
    if state.error == YAML_READER_ERROR {
      return SyntaxFault.unreadable(problem, after: text(upTo: state.problem_offset), file: file)
    }
    let fault = SyntaxFault(
      problem: problem, location: location(of: state.problem_mark),
      context: state.context.map { (String(cString: $0), location(of: state.context_mark)) },
      isLexical: state.error == YAML_SCANNER_ERROR)
    return fault.explained(in: text)
  }

  /// Known once an event has been read.
  var text: String { text(upTo: inputCount) }

  /// The input in the encoding that libyaml found.
  private func text(upTo offset: Int) -> String {
    let bytes = UnsafeBufferPointer(start: input, count: min(offset, inputCount))
    guard parser.pointee.encoding != YAML_UTF8_ENCODING else { return String(decoding: bytes, as: UTF8.self) }
    return String(bytes: bytes, encoding: .utf16) ?? ""
  }

  private func location(of mark: yaml_mark_t) -> SourceLocation {
    SourceLocation(file: file, line: mark.line + 1, column: mark.column + 1)
  }

  private func string(_ pointer: UnsafeMutablePointer<yaml_char_t>?) -> String? {
    pointer.map { String(cString: $0) }
  }
}
