/// Any value of a property list, with its type.
enum PropertyList: Equatable, Codable {
  case flag(Bool)
  case integer(Int64)
  case largeInteger(UInt64)
  case real(Double)
  case text(String)
  case data(Data)
  case date(Date)
  case array([PropertyList])
  case dictionary([String: PropertyList])

  init(from decoder: any Decoder) throws {
    let value = try decoder.singleValueContainer()
    do {
      self = .flag(try value.decode(Bool.self))
      return
    } catch DecodingError.typeMismatch(_, let context) where context.debugDescription.contains("real number") {
      // The decoder reads 7.0 as an integer, and 7 as a real. Only this complaint tells which is there.
      self = .real(try value.decode(Double.self))
      return
    } catch {}
    self =
      try (try? .integer(value.decode(Int64.self))) ?? (try? .largeInteger(value.decode(UInt64.self)))
      ?? (try? .text(value.decode(String.self))) ?? (try? .data(value.decode(Data.self)))
      ?? (try? .date(value.decode(Date.self)))
      ?? (try? .array(value.decode([PropertyList].self))) ?? .dictionary(value.decode([String: PropertyList].self))
  }

  func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    switch self {
    case .flag(let value): try container.encode(value)
    case .integer(let value): try container.encode(value)
    case .largeInteger(let value): try container.encode(value)
    case .real(let value): try container.encode(value)
    case .text(let value): try container.encode(value)
    case .data(let value): try container.encode(value)
    case .date(let value): try container.encode(value)
    case .array(let value): try container.encode(value)
    case .dictionary(let value): try container.encode(value)
    }
  }
}
