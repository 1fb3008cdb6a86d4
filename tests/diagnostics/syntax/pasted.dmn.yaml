id: shipping
version: 1
