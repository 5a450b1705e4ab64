# An Active Record application. It takes a request in JSON, stores its rows, and prints every row as the model reads it.
require "logger"
require "json"
require "active_record"
require "lockbox"

request = JSON.parse($stdin.read)
connection = request["connection"]
ActiveRecord::Base.establish_connection(
  connection.merge(connection["host"] ? {adapter: "postgresql", username: "postgres"} : {adapter: "sqlite3"})
)

class Person < ActiveRecord::Base
  # Debian's Lockbox predates this name.
  singleton_class.alias_method :has_encrypted, :lockbox_encrypts unless respond_to?(:has_encrypted)
end
Person.table_name = request["table"]
Person.class_eval(request["model"].join("\n"))

request["rows"].each.with_index(request["first"]) do |row, id|
  values = row.transform_values { |value| value.is_a?(Hash) && value["hex"] ? [value["hex"]].pack("H*") : value }
  Person.create!(values.merge("id" => id))
end

shown = ->(value) { value.respond_to?(:utc) ? value.utc.iso8601(9) : "#{value.class} #{value.inspect}" }
puts JSON.generate(Person.order(:id).map { |person| request["names"].to_h { |name| [name, shown.(person.send(name))] } })
