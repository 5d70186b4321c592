server:
  address: 127.0.0.1
  port: 8081

spring:
  application:
    name: payment-service

payment:
  api-key: demo-payment-key
