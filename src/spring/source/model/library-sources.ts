/**
 * Library classes that services return or annotate with, by qualified name. They are Java so that
 * generics, subclasses, composition and query binding work on them as on any other class.
 */
export const LIBRARY_SOURCES: Record<string, string> = {
  "org.springframework.data.domain.Slice": `
    @Getter class Slice<T> {
      List<T> content; int number; int size; int numberOfElements; boolean first; boolean last; boolean empty;
    }`,
  "org.springframework.data.domain.Page": `
    @Getter class Page<T> extends Slice<T> { long totalElements; int totalPages; }`,
  "org.springframework.data.domain.PageImpl": `class PageImpl<T> extends Page<T> {}`,
  "org.springframework.data.web.PagedModel": `
    record PagedModel<T>(List<T> content, PageMetadata page) {
      record PageMetadata(long size, long number, long totalElements, long totalPages) {}
    }`,
  "org.springdoc.core.converters.models.PageableAsQueryParam": `
    @Parameter(name = "page", description = "Page number, from 0.", schema = @Schema(type = "integer", defaultValue = "0"))
    @Parameter(name = "size", description = "Items on a page.", schema = @Schema(type = "integer"))
    @Parameter(name = "sort", description = "Each is a property, or property,desc.", array = @ArraySchema)
    @interface PageableAsQueryParam {}`,
  "org.springframework.http.ProblemDetail": `
    record ProblemDetail(String type, String title, int status, String detail, String instance) {}`,
  "com.baomidou.mybatisplus.core.metadata.OrderItem": `
    @Data class OrderItem { String column; boolean asc; }`,
  "com.baomidou.mybatisplus.core.metadata.IPage": `
    abstract class IPage<T> {
      public abstract List<T> getRecords();
      public abstract long getTotal();
      public abstract long getPages();
      /** Page number, from 1. */
      @Getter @Setter long current = 1;
      /** Items on a page. */
      @Getter @Setter long size = 10;
    }`,
  "com.baomidou.mybatisplus.extension.plugins.pagination.Page": `
    import com.baomidou.mybatisplus.core.metadata.*;
    class Page<T> extends IPage<T> {
      /** Columns to sort by. */
      @Setter List<OrderItem> orders;
    }`,
  "com.github.pagehelper.PageInfo": `
    @Getter class PageInfo<T> {
      List<T> list; long total; int pageNum; int pageSize; int size; int pages; boolean hasNextPage; boolean hasPreviousPage;
    }`,
  "com.github.pagehelper.Page": `class Page<T> extends ArrayList<T> {}`,
};
