package com.example.payment;

public record Reply<T>(boolean success, String errorMsg, T result) {}
