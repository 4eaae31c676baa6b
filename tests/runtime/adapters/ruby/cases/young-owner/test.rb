require 'ext'
TEXT = 'some text'.freeze
reader = Reader.new([])
reader.name = 'notes'
reader.add_line('first')
reader.choose_class(String)
reader.configure(text: TEXT)
puts 'ok'
