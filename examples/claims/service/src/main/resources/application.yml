server:
  address: 127.0.0.1
  port: 8080
  servlet:
    context-path: /api

spring:
  application:
    name: claims-service
  jackson:
    time-zone: Asia/Shanghai
  servlet:
    multipart:
      max-file-size: 5MB

springdoc:
  writer-with-order-by-keys: true

claims:
  token-lifetime: 15m
