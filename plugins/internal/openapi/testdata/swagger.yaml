swagger: "2.0"
info: {title: Acme Library, version: "1"}
host: library.acme.test
basePath: /v1
schemes: [http, https]
consumes: [application/json]
securityDefinitions:
  key: {type: apiKey, in: header, name: X-V}
  staff-login: {type: basic}
security: [{key: []}]
parameters:
  id: {name: id, in: path, required: true, type: integer, minimum: 1}
definitions:
  Book:
    type: object
    required: [title]
    properties:
      id: {type: integer, readOnly: true}
      title: {type: string}
      sequel: {$ref: "#/definitions/Book"}
      year: {type: integer, x-nullable: true}
paths:
  /books:
    get:
      operationId: findBooks
      parameters:
        - {name: limit, in: query, type: integer, maximum: 50, description: At most}
        - {name: csv, in: query, type: array, items: {type: string}}
        - {name: ssv, in: query, type: array, items: {type: string}, collectionFormat: ssv}
        - {name: tsv, in: query, type: array, items: {type: string}, collectionFormat: tsv}
        - {name: pipes, in: query, type: array, items: {type: string}, collectionFormat: pipes}
        - {name: multi, in: query, type: array, items: {type: string}, collectionFormat: multi}
      responses: {200: {description: Books, schema: {$ref: "#/definitions/Gone"}}}
    post:
      operationId: addBook
      parameters: [{name: book, in: body, required: true, schema: {$ref: "#/definitions/Book"}}]
    put:
      operationId: keepBooks
      parameters: [{name: ids, in: body, required: true, schema: {type: array, items: {type: integer}}}]
  /shelves/{names}:
    get:
      operationId: getShelves
      security: [{staff-login: []}]
      parameters:
        - {name: names, in: path, required: true, type: array, items: {type: string}, collectionFormat: pipes}
        - {name: X-V, in: header, type: array, items: {type: integer}}
  /books/{id}:
    parameters: [{$ref: "#/parameters/id"}]
    delete:
      operationId: removeBook
      security: [{key: [], staff-login: []}]
    post:
      operationId: lendBook
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - {name: to, in: formData, type: string, required: true}
        - {name: days, in: formData, type: array, items: {type: integer}}
    put:
      operationId: setCover
      consumes: [multipart/form-data]
      parameters:
        - {name: cover, in: formData, type: file, required: true}
        - {name: tags, in: formData, type: array, items: {type: string}}
    patch:
      operationId: setText
      consumes: [text/plain]
      parameters: [{name: text, in: body, required: true, schema: {type: string}}]
  /books/{id}/scan:
    parameters: [{$ref: "#/parameters/id"}]
    put:
      operationId: setScan
      consumes: [application/pdf]
      parameters: [{name: scan, in: body, required: true, schema: {type: string, format: binary}}]
