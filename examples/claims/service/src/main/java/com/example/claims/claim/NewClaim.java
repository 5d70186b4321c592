package com.example.claims.claim;

import com.example.claims.web.Dates;
import com.fasterxml.jackson.annotation.JsonFormat;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.math.BigDecimal;
import java.time.LocalDateTime;

public record NewClaim(
    @NotNull @Pattern(regexp = "^PA\\d{4}-\\d{6}$", message = "保单号格式不正确") String policyNo,
    @NotBlank(message = "药品不能为空") @Size(min = 1, max = 100) String drug,
    @NotBlank(message = "诊断不能为空") @Size(min = 1, max = 200) String diagnosis,
    @Schema(description = "In yuan, with at most two decimals")
    @NotNull @DecimalMin("0.01") @Digits(integer = 10, fraction = 2, message = "金额最多两位小数") BigDecimal amount,
    @NotNull @JsonFormat(pattern = Dates.PATTERN) LocalDateTime treatedAt) {}
